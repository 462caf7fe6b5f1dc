//go:build live && linux

package live

import (
	"maps"
	"path/filepath"
)

var gemini = agent{
	name:    "gemini",
	dialect: generateContent{},
	setUp: func(w *world) (command, env []string) {
		configureGemini(w, nil)
		w.write(geminiFile(w, "trustedFolders.json"), toJSON(object{w.project: "TRUST_FOLDER"}))
		return []string{programs.Node, filepath.Join(programs.Modules, "@google/gemini-cli/bundle/gemini.js")},
			[]string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + w.model.url, compileCache()}
	},
	command: func(line string) call { return call{tool: "run_shell_command", arguments: object{"command": line}} },
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "replace", arguments: object{"file_path": path, "old_string": oldLine, "new_string": newLine, "instruction": "A scripted edit"}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: "mcp_" + server + "_" + tool, arguments: arguments}
	},
	otherModel:      "gemini-2.5-pro",
	countsEveryCall: true,
}

func geminiFile(w *world, name string) string { return w.path("home", ".gemini", name) }

// configureGemini writes the settings of a user who lets Gemini edit without asking, and any more.
func configureGemini(w *world, more object) {
	settings := object{
		"general":  object{"defaultApprovalMode": "auto_edit", "enableAutoUpdate": false},
		"model":    object{"name": "gemini-2.5-flash"},
		"privacy":  object{"usageStatisticsEnabled": false},
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
	}
	maps.Copy(settings, more)
	w.write(geminiFile(w, "settings.json"), toJSON(settings))
}
