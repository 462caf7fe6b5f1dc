//go:build live && linux

package live

import (
	"regexp"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestClaudeKeepsItsNotesOutputAndPluginsWhenConfined(t *testing.T) {
	w := newWorld(t, claude)
	w.addBubblewrap()
	w.addTools("seq")
	setClaudeSettings(w, object{"sandbox": object{"enabled": true}, "permissions": object{"allow": []string{"Bash(seq *)"}}})
	installClaudePlugin(w, claudeHook("UserPromptSubmit", "echo hooked-$((6*7))"))

	for _, mode := range []record.Mode{record.ModeAuto, record.ModeReadOnly} {
		run := w.unattended(w.send(w.open(mode), use(w.command("seq 30000")), say("Counted.")))
		told := w.model.lastAsked(run.Prompt).body
		w.expectText("what the model was told in "+string(mode), told, "hooked-42")
		output := regexp.MustCompile(`/[\w/.-]+/tool-results/[\w.-]+\w`).FindString(told)
		note := regexp.MustCompile(`/[\w/.-]+/memory/`).FindString(told) + string(mode) + ".md"

		run = w.unattended(w.send(run.Thread, claudeTool("Read", object{"file_path": output, "offset": 23456, "limit": 1}), claudeWrites(note, "A note."), say("Done.")))
		w.expectText("the tools' results in "+string(mode), w.results(run), "23456\t23456")
		w.reeve("stop", run.Thread)
		w.awaitNoProcess()
		if exists(note) != (mode == record.ModeAuto) {
			t.Errorf("%s exists: %v", note, exists(note))
		}
	}
}

func installClaudePlugin(w *world, hooks object) {
	w.write(w.home("market/.claude-plugin/marketplace.json"), `{"name": "market", "owner": {"name": "me"}, "plugins": [{"name": "kit", "source": "./kit"}]}`)
	w.write(w.home("market/kit/.claude-plugin/plugin.json"), `{"name": "kit", "version": "1.0.0"}`)
	w.write(w.home("market/kit/hooks/hooks.json"), toJSON(object{"hooks": hooks}))
	w.runInProject(slices.Concat(w.program, []string{"plugin", "marketplace", "add", w.home("market")})...)
	w.runInProject(slices.Concat(w.program, []string{"plugin", "install", "kit@market"})...)
}
