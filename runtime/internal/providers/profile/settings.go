package profile

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// DecodeSettings is json.Unmarshal for a file that may have comments and trailing commas.
func DecodeSettings(text []byte, into any) error {
	standard, err := hujson.Standardize(slices.Concat(text, []byte("\n"))) // which ends a last comment
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// WithLoopback adds this machine to the hosts in a NO_PROXY.
func WithLoopback(hosts string) string {
	if hosts == "*" { // some programs take it for all hosts only if it stands alone
		return hosts
	}
	return strings.TrimPrefix(hosts+",127.0.0.1,::1,localhost", ",")
}
