package main

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	defaultUsageRows = 31
	// maxUsageRows is the most that the daemon gives. All are asked for, since its total does not say how much is unpriced.
	maxUsageRows = 10_000
)

func (c *cli) usageCommand() *cobra.Command {
	var limit int
	filter := client.UsageFilter{By: record.ByDay, Limit: maxUsageRows}
	cmd := c.onRecord(&cobra.Command{
		Use:   "usage [THREAD]",
		Short: "Add up tokens and cost",
		Long: `Add up the tokens of all threads, deleted ones too, or of one and those beneath it. Subagents
and compaction count. Cached tokens are among the input. A cost is only ever what a provider
has reported: Reeve knows no prices, and counts the other tokens as unpriced.

A day is a date such as 2026-01-31, today, yesterday, or a number of days ago such as 7d.`,
		Example: "  reeve usage\n  reeve usage --by family --since 7d\n  reeve usage login --by thread",
	}, aThread, func(ctx context.Context, args []string) error {
		if filter.Until != "" && filter.Since > filter.Until {
			return exit.Usagef("--since %s is after --until %s", filter.Since, filter.Until)
		}
		filter.Thread = cmp.Or(args...)
		filter.Zone = namedZone()
		report, err := c.daemon.Usage(ctx, filter)
		if err != nil {
			return err
		}
		total := record.UsageRow{Key: "total", Usage: report.Total}
		for _, row := range report.Items {
			total.UnpricedTokens += row.UnpricedTokens
		}
		shown := min(len(report.Items), limit)
		report.More += len(report.Items) - shown
		report.Items = report.Items[:shown]
		return c.report(report, func() { c.listing().Usage(filter.By, report, total) })
	})
	option.Choice(cmd, &filter.By, "by", "what each row is", record.ByDay, record.ByProvider, record.ByThread, record.ByFamily)
	option.Day(cmd, &filter.Since, "since", "the first `day` to count")
	option.Day(cmd, &filter.Until, "until", "the last `day` to count")
	option.Limit(cmd, &limit, defaultUsageRows, maxUsageRows)
	return cmd
}

// namedZone returns the shell's time zone if $TZ names it, or else "", which is the daemon's.
func namedZone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":") // which POSIX allows, and "today" goes by
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}
