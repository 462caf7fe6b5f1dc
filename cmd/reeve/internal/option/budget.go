package option

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Spending defines --auto-resume, and the flags of Budget.
func Spending(cmd *cobra.Command, budget *record.Budget, autoResume *bool) {
	Budget(cmd, budget)
	cmd.Flags().BoolVar(autoResume, "auto-resume", false, "after a rate limit, go on when that resets")
}

// Budget defines --max-tokens and --max-cost.
func Budget(cmd *cobra.Command, budget *record.Budget) {
	cmd.Flags().Func("max-tokens", "stop the thread and those beneath it at this `count` of tokens, such as 200k or 1.5M; 0 is no limit", func(text string) (err error) {
		budget.MaxTokens, err = parseTokens(text)
		return err
	})
	cmd.Flags().Func("max-cost", "stop the thread and those beneath it at this many US `dollars`, as providers report them; 0 is no limit", func(text string) (err error) {
		budget.MaxCost, err = parseDollars(text)
		return err
	})
	Complete(cmd, "max-tokens", cobra.NoFileCompletions)
	Complete(cmd, "max-cost", cobra.NoFileCompletions)
}

func parseTokens(text string) (int64, error) {
	digits, scale := strings.ToLower(text), int64(1)
	if thousands, found := strings.CutSuffix(digits, "k"); found {
		digits = thousands
		scale = 1e3
	} else if millions, found := strings.CutSuffix(digits, "m"); found {
		digits = millions
		scale = 1e6
	}
	count := new(big.Rat) // since 1.1 thousands, in floating point, are no whole number
	if isDecimal(digits) {
		count.SetString(digits)
		count.Mul(count, big.NewRat(scale, 1))
		if count.IsInt() && count.Num().IsInt64() {
			return count.Num().Int64(), nil
		}
	}
	return 0, errors.New("give a whole number of tokens, such as 50000, 200k or 1.5M")
}

func parseDollars(text string) (float64, error) {
	digits := strings.TrimPrefix(text, "$")
	dollars, err := strconv.ParseFloat(digits, 64)
	if err != nil || !isDecimal(digits) {
		return 0, errors.New("give a number of US dollars, such as 5 or 0.50")
	}
	return dollars, nil
}

// isDecimal is true of digits with one point at most. A comma is a point to some people, and a gap to others.
func isDecimal(text string) bool {
	digits := strings.Replace(text, ".", "", 1)
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}
