package wire

import (
	"crypto/sha256"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Unanswered is the zero verdict, which stands for a request that is cancelled.
var Unanswered record.Verdict

// Decisions lists what a request offers.
func Decisions(forSession bool) []record.Decision {
	if forSession {
		return []record.Decision{record.Allow, record.AllowSession, record.Deny}
	}
	return []record.Decision{record.Allow, record.Deny}
}

// Elicited is MCP's reply to an elicitation, which providers pass on as it is. The zero verdict cancels.
func Elicited(v record.Verdict) map[string]any {
	switch {
	case v.Decision == record.Allow && len(v.Content) > 0:
		return map[string]any{"action": "accept", "content": v.Content}
	case v.Decision == record.Allow:
		return map[string]any{"action": "accept", "content": map[string]any{}}
	case v.Decision == record.Deny:
		return map[string]any{"action": "decline"}
	}
	return map[string]any{"action": "cancel"}
}

// Scope names one thing that an approval for the session covers. It is short however long its parts are.
func Scope(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
