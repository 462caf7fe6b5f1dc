package option

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/runtime"
)

// Duration defines a flag that takes what the configuration does, such as 3d.
func Duration(cmd *cobra.Command, value *time.Duration, name, usage string) {
	cmd.Flags().Var((*duration)(value), name, usage)
}

type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	parsed, err := runtime.ParseDuration(text)
	*d = duration(parsed)
	return err
}

// Day defines a flag that takes a date, or a day counted back from today.
func Day(cmd *cobra.Command, day *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*day, err = parseDay(text, time.Now())
		return err
	})
	Complete(cmd, name, cobra.FixedCompletions([]string{"today", "yesterday", "7d", "30d"}, cobra.ShellCompDirectiveNoFileComp))
}

// parseDay returns a date.
func parseDay(text string, now time.Time) (string, error) {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text, nil
	}
	text = cmp.Or(map[string]string{"today": "0d", "yesterday": "1d"}[text], text)
	count, hasUnit := strings.CutSuffix(text, "d")
	days, err := strconv.ParseUint(count, 10, 16)
	if err != nil || !hasUnit {
		return "", errors.New("give a date such as 2026-01-31, today, yesterday, or a number of days ago such as 7d")
	}
	return now.AddDate(0, 0, -int(days)).Format(time.DateOnly), nil
}
