//go:build live && linux

package live

import (
	"path/filepath"
)

var pi = agent{
	name:    "pi",
	dialect: chatCompletions{},
	setUp: func(w *world) (command, env []string) {
		w.write(piFile(w, "models.json"), toJSON(object{"providers": object{"scripted": object{
			"baseUrl": w.model.url + "/v1", "api": "openai-completions", "apiKey": "dummy",
			"models": []object{{"id": "first"}, {"id": "other"}},
		}}}))
		w.write(piFile(w, "settings.json"), `{"defaultProvider": "scripted", "defaultModel": "first"}`)
		return []string{programs.Node, filepath.Join(programs.Modules, "@earendil-works/pi-coding-agent/dist/bundle/cli.js")},
			[]string{"PI_OFFLINE=1", compileCache()}
	},
	command: func(line string) call { return call{tool: "bash", arguments: object{"command": line}} },
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "edit", arguments: object{"path": path, "edits": []object{{"oldText": oldLine, "newText": newLine}}}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: "mcp__" + server + "__" + tool, arguments: arguments}
	},
	otherModel:      "scripted/other",
	countsEveryCall: true,
}

func piFile(w *world, name string) string { return w.path("home", ".pi", "agent", name) }

// compileCache lets the suite's processes of Node.js share what they compile, which shortens their start.
func compileCache() string {
	return "NODE_COMPILE_CACHE=" + filepath.Join(filepath.Dir(programs.Reeve), "compiled")
}
