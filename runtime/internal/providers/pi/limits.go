package pi

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Pi gives a model's error only as text, which begins with the HTTP status if there is one.

var signsOfALimit = []string{"rate limit", "rate_limit", "too many requests", "usage limit", "usage_limit", "resource_exhausted"}

func isRateLimit(problem string) bool {
	problem = strings.ToLower(problem)
	hasStatus := strings.HasPrefix(problem, "429") || strings.Contains(problem, ": 429") || strings.Contains(problem, "(429)")
	return hasStatus || slices.ContainsFunc(signsOfALimit, func(sign string) bool { return strings.Contains(problem, sign) })
}

// noteReset reads the one wording in which Pi gives a time, that for a ChatGPT plan. It has rounded that to a minute.
func noteReset(step *provider.Step, failed message) {
	_, advice, _ := strings.Cut(failed.Error, " Try again in ~")
	var minutes uint16
	if _, err := fmt.Sscanf(advice, "%d min", &minutes); err != nil || failed.Began == 0 {
		return
	}
	refused := time.UnixMilli(failed.Began + int64(failed.Took))
	resets := refused.Add((time.Duration(minutes) + 1) * time.Minute).UTC()
	step.Emit(latest, provider.Limited{RateLimit: record.RateLimit{Reached: true, ResetsAt: resets}})
}
