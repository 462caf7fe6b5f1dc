//go:build live && linux

package live

import (
	"path/filepath"
	"runtime"
)

var claude = agent{
	name:    "claude",
	dialect: anthropic{},
	setUp: func(w *world) (command, env []string) {
		// With install scripts off, npm leaves the program in the package for its platform.
		platform := "linux-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
		return []string{filepath.Join(programs.Modules, "@anthropic-ai/claude-code-"+platform, "claude")}, []string{
			"ANTHROPIC_BASE_URL=" + w.model.url, "ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
		}
	},
	command: func(line string) call { return call{tool: "Bash", arguments: object{"command": line}} },
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "Edit", arguments: object{"file_path": path, "old_string": oldLine, "new_string": newLine}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: "mcp__" + server + "__" + tool, arguments: arguments}
	},
	otherModel:      "scripted-other",
	countsEveryCall: true,
	spawn:           func(prompt string) call { return spawnInClaude(prompt, true) },
	subagentEnd:     `line => line.subtype === "task_notification" || line.subtype === "task_updated"`,
}

func spawnInClaude(prompt string, background bool) call {
	return call{tool: "Agent", arguments: object{
		"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": background,
	}}
}
