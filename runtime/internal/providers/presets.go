package providers

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/acp"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/claude"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/codex"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/gemini"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/opencode"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/pi"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// protocol is what every provider that speaks one wire needs, built in or not.
type protocol struct {
	newCodec func() provider.Codec
	profile  profile.Profile
}

var protocols = map[string]protocol{
	"acp":    {newCodec: acp.New, profile: profile.Profile{Features: acp.Features}},
	"claude": {newCodec: claude.New, profile: claude.Profile},
	"codex":  {newCodec: codex.New, profile: codex.Profile},
	"pi":     {newCodec: pi.New, profile: pi.Profile},
}

// preset is how a built-in provider is launched, so that it asks before commands and edits.
type preset struct {
	name     string
	protocol string
	program  string
	args     []string
	profile  *profile.Profile // in place of its protocol's
	SetUp
}

// SetUp is what a person needs to know to get a built-in provider working.
type SetUp struct {
	// Tested is the version of the real program that the live suite runs, and has seen to ask.
	Tested string
	// Install is a command. For a tested provider it ends in npm's name for it, so a version can follow.
	Install      string
	Login, Needs string
}

// presets lists the built-in providers, beside the demo. The first that is installed is the default.
var presets = []preset{
	{
		name: "claude", protocol: "claude", program: "claude",
		SetUp: SetUp{Tested: "2.1.358", Install: "npm install -g @anthropic-ai/claude-code", Login: "claude auth login"},
	},
	{
		name: "codex", protocol: "codex", program: "codex", args: []string{"app-server"},
		SetUp: SetUp{Tested: "0.177.3", Install: "npm install -g @openai/codex", Login: "codex login"},
	},
	{
		name: "pi", protocol: "pi", program: "pi",
		SetUp: SetUp{
			Tested: "1.10.0", Install: "npm install -g @earendil-works/pi-coding-agent", Login: "pi, and then /login",
			Needs: "Node.js 22.19 or later, to install and to run (see node --version)",
		},
	},
	{
		name: "opencode", protocol: "acp", program: "opencode", args: opencode.Args, profile: &opencode.Profile,
		SetUp: SetUp{Tested: "1.19.5", Install: "npm install -g opencode-ai", Login: "opencode auth login"},
	},
	{
		name: "gemini", protocol: "acp", program: "gemini", args: gemini.Args, profile: &gemini.Profile,
		SetUp: SetUp{Tested: "0.72.0", Install: "npm install -g @google/gemini-cli", Login: "gemini, and then /auth"},
	},
	{
		// Its other name, agent, could be any program's.
		name: "cursor", protocol: "acp", program: "cursor-agent", args: []string{"acp"}, profile: plainProfile(".cursor", "CURSOR_*", "*.cursor.sh", "*.cursor.com"),
		SetUp: SetUp{Install: "curl https://cursor.com/install -fsS | bash", Login: "cursor-agent login"},
	},
	{
		// A leader is a process that Grok's clients share, and so would not end with the session.
		name: "grok", protocol: "acp", program: "grok", args: []string{"agent", "--no-leader", "stdio"},
		profile: plainProfile(".grok", "XAI_*", "*.x.ai", "*.grok.com"),
		SetUp:   SetUp{Install: "npm install -g @xai-official/grok", Login: "grok login"},
	},
	{
		name: "dsh", protocol: "acp", program: "dsh", args: []string{"--profile", "acp"}, profile: plainProfile(".dsh", "DEEPSEEK_*", "api.deepseek.com"),
		SetUp: SetUp{Install: "npm install -g @deepseek-ai/dsh", Login: "dsh web, and then Settings → Models"},
	},
}

// plainProfile is for a provider of which little is known. What it must write when it is confined is for the user to say.
func plainProfile(folder, variables string, hosts ...string) *profile.Profile {
	return &profile.Profile{
		Features: acp.Features,
		Own:      func(at profile.Place) []string { return []string{at.Home(folder)} },
		Needs: func(profile.Place, profile.Scratch) profile.Needs {
			return profile.Needs{Hosts: hosts, Variables: []string{variables}}
		},
	}
}

// settingsNames are those, in a project, of the files and folders that say what git and each provider run or allow.
var settingsNames = []string{
	".git", ".agents", ".claude", ".mcp.json", ".codex", ".pi", ".opencode", "opencode.json", "opencode.jsonc", ".gemini", ".cursor", ".grok", ".dsh",
}
