package providers

import (
	"cmp"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// exemptLoopback is for every provider: each would send even loopback traffic to the user's proxy, and with
// it the token of Reeve's tools. The proxy need not be in the environment: a provider's own settings can name one.
func exemptLoopback(getenv func(string) string) []string {
	upper := getenv("NO_PROXY")
	lower := getenv("no_proxy")
	return []string{"NO_PROXY=" + profile.WithLoopback(cmp.Or(upper, lower)), "no_proxy=" + profile.WithLoopback(cmp.Or(lower, upper))}
}
