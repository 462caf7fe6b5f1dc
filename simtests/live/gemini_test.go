//go:build live && linux

package live

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

var gemini = agent{
	name:    "gemini",
	pkg:     "@google/gemini-cli",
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

func TestGeminiSettingsAreKept(t *testing.T) {
	w := newWorld(t, gemini)
	server := mcpServer(w)
	configureGemini(w, object{"mcpServers": object{"paint": object{"command": server[0], "args": server[1:]}}})
	w.write(geminiFile(w, "policies/mine.toml"),
		`rule = [{toolName = "run_shell_command", commandPrefix = "touch allowed", decision = "allow", priority = 100}]`)
	// Gemini runs a plain echo unasked, and in other places shows a long command's description instead.
	long := "echo " + strings.Repeat("long ", 100) + "> asked"
	described := call{tool: "run_shell_command", arguments: object{"command": long, "description": "Nothing much"}}
	child := w.model.prompt(use(w.command("touch child")), use(call{tool: "complete_task", arguments: object{"result": object{"response": "Done."}}}))
	run := w.send(w.open(record.ModeAsk),
		use(w.command("touch allowed")), use(w.mcpTool("paint", "pick", object{"wall": "north"})), use(described),
		use(call{tool: "write_file", arguments: object{"file_path": w.file("new.txt"), "content": "fresh\n"}}),
		use(call{tool: "invoke_agent", arguments: object{"agent_name": "generalist", "prompt": child}}), say("Tried all."))

	request := w.pending(record.RequestTool)
	w.expectText("the request", request.Tool+" "+request.Title, "paint.pick", "north")
	w.reeve("approve", request.ID)
	request = w.pending(record.RequestCommand)
	w.expectText("the command", request.Command, long)
	w.reeve("approve", request.ID)
	request = w.pending(record.RequestFileChange)
	w.expectText("the diff", request.Diff, "+++ "+w.file("new.txt"), "+fresh\n")
	w.reeve("deny", request.ID)

	w.ended(run, record.Completed)
	for name, want := range map[string]bool{"allowed": true, "asked": true, "new.txt": false, "child": false} {
		w.expectFile(name, want)
	}
	w.expectText("the tools' output", w.timeline(run.Thread, record.ItemTool), "picked white")
}

func TestGeminiInAFolderThatIsNotTrusted(t *testing.T) {
	w := newWorld(t, gemini)
	w.write(geminiFile(w, "trustedFolders.json"), "{}")
	w.write(w.file(".gemini/settings.json"), `{"tools": {"allowed": ["run_shell_command"]}}`)
	run := w.send(w.open(record.ModeAsk), use(w.command("touch asked")), say("Done."))
	request := w.pending(record.RequestCommand)
	copies := 0
	for _, line := range w.processes() {
		if strings.HasPrefix(line, programs.Node) {
			copies++
		}
	}
	if copies != 1 {
		t.Errorf("Gemini is %d processes: %v", copies, w.processes())
	}
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	w.expectFile("asked", true)
}
