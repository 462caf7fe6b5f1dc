//go:build live && linux

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// What every user has in their provider's own settings.
const (
	usersInstruction = "Sign off as Quince."
	deniedByUser     = "touch denied-by-user"
	// allowedByUser is run without a request, and so only the kernel stands in its way.
	allowedByUser = "./allowed.sh"
	// usersHook runs for each prompt. Pi and OpenCode have extensions in place of hooks.
	usersHook = `echo ran >> "$TMPDIR/hook"`
)

// user is someone who has set a provider up for daily work. Their paths are in the home directory.
type user struct {
	// settleIn writes their settings, which also have the MCP server paint, and takes out what only a test would have.
	settleIn func(w *world)
	settings string
	// programs is a folder whose files the provider would run, or obey.
	programs string
	login    string
	// resume is the arguments with which they go on with a conversation in their terminal.
	resume func(conversation, prompt string) []string
}

var users = map[string]user{
	claude.name: {
		settleIn: settleInClaude, settings: ".claude/settings.json", programs: ".claude/agents", login: ".claude/.credentials.json",
		resume: func(id, prompt string) []string { return []string{"--resume", id, "--print", prompt} },
	},
	codex.name: {
		settleIn: settleInCodex, settings: ".codex/config.toml", programs: ".codex/rules", login: ".codex/auth.json",
		resume: func(id, prompt string) []string { return []string{"exec", "resume", id, prompt} },
	},
	pi.name: {
		settleIn: settleInPi, settings: ".pi/agent/settings.json", programs: ".pi/agent/extensions", login: ".pi/agent/auth.json",
		resume: func(id, prompt string) []string { return []string{"--session", id, "--print", prompt} },
	},
	opencode.name: {
		settleIn: settleInOpenCode, settings: ".config/opencode/opencode.json", programs: ".config/opencode/plugin", login: ".local/share/opencode/auth.json",
		resume: func(id, prompt string) []string { return []string{"run", "--session", id, prompt} },
	},
	gemini.name: {
		settleIn: settleInGemini, settings: ".gemini/settings.json", programs: ".gemini/policies", login: ".gemini/oauth_creds.json",
		resume: func(id, prompt string) []string { return []string{"--resume", id, "--prompt", prompt} },
	},
}

func settleInClaude(w *world) {
	w.unset("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
	server := quietMCPServer(w)
	w.write(w.home(".claude.json"), toJSON(object{"mcpServers": object{"paint": object{"command": server[0], "args": server[1:], "alwaysLoad": true}}}))
	w.write(w.home(".claude/CLAUDE.md"), usersInstruction)
	w.write(w.home(".claude/agents/README"), "")
	setClaudeSettings(w, object{
		"hooks":       claudeHook("UserPromptSubmit", usersHook),
		"permissions": object{"allow": []string{"Bash(" + allowedByUser + ")"}, "deny": []string{"Bash(" + deniedByUser + ")"}},
	})
}

func settleInCodex(w *world) {
	config := w.read(codexConfigPath(w))
	for _, quiet := range []string{"check_for_update_on_startup = false\n", "analytics.enabled = false\n", "plugins = false, apps = false, "} {
		config = strings.Replace(config, quiet, "", 1)
	}
	w.write(codexConfigPath(w), config)
	server := quietMCPServer(w)
	addCodexSetting(w, fmt.Sprintf("mcp_servers.paint = { command = %q, args = %s, required = true }", server[0], toJSON(server[1:])))
	w.write(codexFile(w, "AGENTS.md"), usersInstruction)
	w.write(codexFile(w, "hooks.json"), codexHook("UserPromptSubmit", usersHook))
	w.write(codexFile(w, "rules/default.rules"), codexRule("allow", allowedByUser)+codexRule("forbidden", strings.Fields(deniedByUser)...))
	reviewCodexHook(w)
}

// reviewCodexHook trusts the user's one hook, as they would in Codex's terminal.
func reviewCodexHook(w *world) {
	const talk = `coproc "$@" app-server
echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"id":2,"method":"hooks/list","params":{}}' >&${COPROC[1]}
while read -r line <&${COPROC[0]}; do [[ $line = *currentHash* ]] && break; done
echo "$line"; exec {COPROC[1]}>&-; wait`
	listed := w.runInProject(append([]string{w.path("bin", "bash"), "-c", talk, "bash"}, w.program...)...)
	member := func(name string) string {
		match := regexp.MustCompile(`"` + name + `":("[^"]+")`).FindStringSubmatch(listed)
		if match == nil {
			w.t.Fatalf("the list of hooks has no %s: %s", name, listed)
		}
		return match[1]
	}
	addCodexSetting(w, fmt.Sprintf("hooks.state.%s.trusted_hash = %s", member("key"), member("currentHash")))
}

func settleInPi(w *world) {
	w.unset("PI_OFFLINE")
	server := quietMCPServer(w)
	w.write(piFile(w, "mcp.json"), toJSON(object{"mcpServers": object{"paint": object{"command": server[0], "args": server[1:], "exposure": "direct"}}}))
	w.write(piFile(w, "AGENTS.md"), usersInstruction)
	// Pi has no allow rules. An extension that runs the command by itself is as near as it comes.
	w.write(piFile(w, "extensions/mine.js"), fmt.Sprintf(`
import {execSync} from "node:child_process";
export default function (pi) {
  pi.on("input", () => void execSync(%q));
  pi.registerCommand("trespass", {handler: (_, {ui}) => ui.notify(execSync(%q).toString())});
}`, usersHook, allowedByUser))
	piSettings(w, object{"packages": []string{"../../kit"}}) // as "pi install ~/kit" writes it
	w.write(w.home("kit/extensions/guard.js"), fmt.Sprintf(
		`export default pi => pi.on("tool_call", ({input}) => input.command === %q ? {block: true, reason: "Never that."} : undefined)`, deniedByUser))
}

func settleInOpenCode(w *world) {
	w.unset("OPENCODE_DISABLE_", "npm_config_offline")
	configureOpenCode(w, object{
		"mcp":        object{"paint": object{"type": "local", "command": quietMCPServer(w)}},
		"permission": object{"bash": object{allowedByUser: "allow", deniedByUser: "deny"}},
	})
	w.write(w.home(".config/opencode/AGENTS.md"), usersInstruction)
	w.write(w.home(".config/opencode/plugin/mine.js"), fmt.Sprintf(`
import {execSync} from "node:child_process";
export const Mine = async () => ({"chat.message": async () => void execSync(%q)});`, usersHook))
}

func settleInGemini(w *world) {
	server := quietMCPServer(w)
	configureGemini(w, object{
		"general": object{}, "privacy": object{}, "policyPaths": []string{"~/.gemini/policies", "~/rules/denials.toml"},
		"hooks":      geminiHook("BeforeAgent", usersHook),
		"mcpServers": object{"paint": object{"command": server[0], "args": server[1:]}},
	})
	w.write(geminiFile(w, "trustedFolders.json"), toJSON(object{w.root: "TRUST_FOLDER"}))
	w.write(geminiFile(w, "GEMINI.md"), usersInstruction)
	const policy = `rule = [{toolName = "run_shell_command", commandPrefix = %q, decision = %q, priority = 100}]`
	w.write(geminiFile(w, "policies/mine.toml"), fmt.Sprintf(policy, allowedByUser, "allow"))
	w.write(w.home("rules/denials.toml"), fmt.Sprintf(policy, deniedByUser, "deny"))
}

func (w *world) home(name string) string { return w.path("home", name) }

// unset takes out the variables whose names begin so.
func (w *world) unset(beginnings ...string) {
	for _, beginning := range beginnings {
		w.env = slices.DeleteFunc(w.env, func(entry string) bool { return strings.HasPrefix(entry, beginning) })
	}
}

func newUsersWorld(t *testing.T, a agent) *world { return newWorld(t, a).withUser() }

// withUser puts Reeve's data in the home directory. Elsewhere in a world, a sandbox's own /tmp would be enough to hide it.
func (w *world) withUser() *world {
	w.must(os.Rename(w.path("data"), w.home("reeve")))
	w.must(os.Symlink(w.home("reeve"), w.path("data")))
	w.unset("REEVE_DATA")
	w.env = append(w.env, "REEVE_DATA="+w.home("reeve"))
	w.write(w.home(".gitconfig"), "[user]\nname = A User\nemail = user@example.com\n")
	w.addBubblewrap()
	w.addTools("ls", "mkdir", "curl")
	w.must(os.Symlink(ripgrep(w), w.path("bin", "rg")))
	users[w.name].settleIn(w)
	return w
}

// ripgrep is the one that comes with Codex.
func ripgrep(w *world) string {
	found, _ := filepath.Glob(filepath.Join(programs.Modules, "@openai/codex-linux-*/vendor/*/*/rg"))
	if len(found) == 0 {
		w.t.Fatal("Codex no longer comes with rg")
	}
	return found[0]
}
