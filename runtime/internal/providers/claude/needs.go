package claude

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const stateFile = ".claude.json"

func ownFiles(at profile.Place) []string {
	return []string{configDir(at), at.Home(folder), at.Home(stateFile), at.Home(stateFile + ".backup")}
}

func needs(at profile.Place, scratch profile.Scratch) profile.Needs {
	dir := configDir(at)
	// Beside the account, this has the user's MCP servers.
	copied := map[string]string{stateFile: filepath.Join(cmp.Or(at.Getenv("CLAUDE_CONFIG_DIR"), at.Home()), stateFile)}
	for _, name := range []string{"remote-settings.json", "policy-limits.json"} { // an organization's, which Claude renews
		copied[name] = filepath.Join(dir, name)
	}
	return profile.Needs{
		Mirror: profile.Mirror{
			Of: dir, Variable: "CLAUDE_CONFIG_DIR", Shared: []string{"projects"}, Logins: []string{".credentials.json"}, Copied: copied,
			Linked: append(pluginFiles(dir), "settings.json", "agents", "agent-memory", "commands", "hooks", "output-styles", "rules", "skills"),
		},
		Settings:  []string{filepath.Join(dir, "settings.json"), "/etc/claude-code/managed-settings.json"},
		Hosts:     []string{"api.anthropic.com", "console.anthropic.com", "mcp-proxy.anthropic.com", "claude.ai", "platform.claude.com"},
		Variables: []string{"ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "ENABLE_*", "BASH_*", "MAX_*", "MCP_*", "API_TIMEOUT_MS"},
		Env: []string{
			"CLAUDE_CODE_TMPDIR=" + scratch.Temp, "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			// Through the mirror's link, Claude takes its own notes for settings, and has a person approve each.
			"CLAUDE_CODE_REMOTE_MEMORY_DIR=" + cmp.Or(at.Getenv("CLAUDE_CODE_REMOTE_MEMORY_DIR"), dir),
		},
	}
}

// pluginFiles leaves Claude room to make a plugin's folder of data. If it cannot, it skips that plugin's hooks in silence.
func pluginFiles(dir string) []string {
	const data = "plugins/data"
	names := slices.DeleteFunc(profile.NamesIn(dir, "plugins/*"), func(name string) bool { return name == data })
	return append(names, profile.NamesIn(dir, data+"/*")...)
}
