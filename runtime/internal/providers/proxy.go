package providers

import (
	"cmp"
	"strings"
)

// exemptLoopback is for every provider: each would send even loopback traffic to the user's proxy, and with
// it the token of Reeve's tools. The proxy need not be in the environment: a provider's own settings can name one.
func exemptLoopback(getenv func(string) string) []string {
	upper := getenv("NO_PROXY")
	lower := getenv("no_proxy")
	exempt := func(hosts string) string {
		if hosts == "*" { // some programs take it for all hosts only if it stands alone
			return hosts
		}
		return strings.TrimPrefix(hosts+",127.0.0.1,::1,localhost", ",")
	}
	return []string{"NO_PROXY=" + exempt(cmp.Or(upper, lower)), "no_proxy=" + exempt(cmp.Or(lower, upper))}
}
