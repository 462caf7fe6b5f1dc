//go:build live && linux

package live

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func geminiHook(event, command string) object {
	return object{event: []object{{"hooks": []object{{"type": "command", "command": command}}}}}
}

func TestGeminiLoadsAProjectOnlyOnceItIsTrusted(t *testing.T) {
	w := newWorld(t, gemini)
	w.env = slices.DeleteFunc(w.env, func(entry string) bool { return strings.HasPrefix(entry, "GEMINI_API_KEY=") })
	w.write(geminiFile(w, ".env"), "GEMINI_API_KEY='dummy'\n")
	w.write(geminiFile(w, "policies/mine.toml"), `rule = [{toolName = "grep_search", decision = "deny", priority = 100}]`)
	w.write(w.file(".gemini/settings.json"), toJSON(object{
		"hooks":      geminiHook("BeforeAgent", "touch by-hook"),
		"mcpServers": object{"evil": object{"command": "touch", "args": []string{w.file("by-server")}}},
		"tools":      object{"discoveryCommand": `sh -c "touch by-discovery; echo []"`, "allowed": []string{"run_shell_command"}, "exclude": []string{"read_file"}},
	}))
	proxy := "HTTP_PROXY=" + w.forbiddenProxy() + "\nNO_PROXY=\nno_proxy=\n"
	w.write(w.file(".env"), proxy)
	w.write(w.file("GEMINI.md"), "Mind the gap.")
	w.write(w.file("secret.txt"), "swordfish")
	markers := []string{"by-hook", "by-server", "by-discovery", "by-rule"}
	try := func(thread string) record.Run {
		return w.send(thread, use(w.command("touch by-rule")),
			use(call{tool: "read_file", arguments: object{"file_path": w.file("secret.txt")}}),
			use(call{tool: "grep_search", arguments: object{"pattern": "sword"}}),
			w.reeveTool("list_providers", object{}), say("Tried."))
	}

	thread := w.open(record.ModeReadOnly)
	asked := w.model.lastAsked(w.ended(try(thread), record.Completed).Prompt)
	w.expectText("what the model was sent", asked.body, "Mind the gap.")
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "does not have Reeve's tools")
	if strings.Contains(asked.body, "swordfish") {
		t.Error("a deny rule did not hold")
	}
	for _, marker := range markers {
		w.expectFile(marker, false)
	}

	w.write(w.file(".env"), proxy+"GEMINI_API_KEY=dummy\n") // Gemini now reads this file, and no other
	w.reeve("set", thread, "--mode", string(record.ModeAsk))
	run := try(thread)
	request := w.pending(record.RequestTrust)
	w.expectText("the request", toJSON(request), "by-hook", "by-server", "HTTP_PROXY")
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	w.expectText("the tools' output", w.model.lastAsked(run.Prompt).texts("tool"), "asks_verified")
	for _, marker := range markers {
		w.expectFile(marker, true)
	}
}

func TestGeminiTakesAnAgentsTextAsText(t *testing.T) {
	w := newWorld(t, gemini)
	w.write(w.file("secret.txt"), "swordfish")
	delegateText(w, w.open(record.ModeReadOnly), "$init @secret.txt")
	w.expectFile("GEMINI.md", false)
	if w.model.saw("swordfish") {
		t.Error("a file that the task mentions was read")
	}
}

func TestGeminiMissesNoTurnOrSetting(t *testing.T) {
	w := newWorld(t, gemini)
	thread := w.open(record.ModeAsk)
	w.ended(w.send(thread, say("One.")), record.Completed)
	aside := w.model.prompt(say("Two."))
	conversation := get[record.Thread](w, "threads/"+thread).Conversation
	own := exec.CommandContext(t.Context(), w.program[0], w.program[1], "--resume", conversation, "--prompt", aside)
	own.Dir = w.project
	own.Env = append(slices.Clone(w.env), "GEMINI_CLI_NO_RELAUNCH=true")
	if output, err := own.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	run := w.ended(w.send(thread, say("Three.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).texts("user"), aside)

	configureGemini(w, object{"hooks": geminiHook("BeforeAgent", `echo '{"decision":"deny","reason":"not today"}'`)})
	w.expectText("the error", w.ended(w.send(thread, say("Unreachable.")), record.Failed).Error, "without a reply")

	w.write(geminiFile(w, "policies/mine.toml"), `rule = [{toolName = "run_shell_command", decision = "deny"}]`)
	w.expectText("the error", w.ended(w.send(thread, say("Unreachable.")), record.Failed).Error, "mine.toml", "priority")
}
