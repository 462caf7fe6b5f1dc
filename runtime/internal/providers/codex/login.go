package codex

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type accountResult struct {
	Account  *struct{} `json:"account"`
	Required bool      `json:"requiresOpenaiAuth"` // false for a model provider of the user's own
}

// CheckLogin asks, since Codex begins a conversation without a word of it.
func (c *codec) CheckLogin(report func(loggedOut bool)) (step provider.Step) {
	jsonrpc.Call(&c.peer, &step, "account/read", object{}, func(_ *provider.Step, result accountResult, err error) {
		report(err == nil && result.Required && result.Account == nil)
	})
	return step
}
