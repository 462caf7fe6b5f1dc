package providers

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/acp"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/codex"
)

// protocols makes the codec for each protocol that a provider may speak.
var protocols = map[string]func() provider.Codec{
	"acp":   acp.New,
	"codex": codex.New,
}

// preset is how a built-in provider is launched, so that it asks before commands and edits.
type preset struct {
	name     string
	protocol string
	program  string
	args     []string
	// env returns KEY=value entries to add, given a way to read the provider's environment so far.
	env func(getenv func(string) string) []string
	// asksVerified says that the real program was seen to ask, launched this way.
	asksVerified bool
}

// presets lists the built-in providers, beside the demo. The first that is installed is the default.
var presets = []preset{
	{name: "codex", protocol: "codex", program: "codex", args: []string{"app-server"}, asksVerified: true},
	{name: "opencode", protocol: "acp", program: "opencode", args: opencodeArgs, env: opencodeEnv, asksVerified: true},
}
