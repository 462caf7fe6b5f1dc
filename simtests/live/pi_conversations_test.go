//go:build live && linux

package live

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// piCommands is an extension of a user's that has commands, and that stands in the way of some prompts and calls.
const piCommands = `
import {writeFileSync} from "node:fs";
export default function (pi) {
  pi.registerCommand("afresh", {handler: (_, context) => context.newSession()});
  pi.registerCommand("goto", {handler: (file, context) => context.switchSession(file)});
  pi.registerCommand("mark", {handler: () => writeFileSync("marked", "")});
  pi.registerCommand("share", {handler: (_, {ui}) => ui.notify("Shared in my own way.")});
  pi.registerCommand("trip", {handler: () => { throw new Error("tripped up"); }});
  pi.on("input", ({text}) => ({action: text === "Swallow this." ? "handled" : "continue"}));
  pi.on("tool_call", ({input}) => input.path === "fatal" ? {block: true, reason: "Never that.", terminate: true} : undefined);
}
`

func piWithCommands(t *testing.T) *world {
	w := newWorld(t, pi)
	w.write(piFile(w, "extensions/commands.js"), piCommands)
	return w
}

func piSettings(w *world, settings object) {
	settings["defaultProvider"] = "scripted"
	settings["defaultModel"] = "first"
	w.write(piFile(w, "settings.json"), toJSON(settings))
}

// piTypes sends what a person has typed, and waits for the run to end so.
func piTypes(w *world, thread, text string, want record.Status) record.Run {
	w.t.Helper()
	return w.ended(w.sendText(thread, text), want)
}

func piTurn(w *world, thread string) record.Run {
	w.t.Helper()
	return w.ended(w.send(thread, say("Done.")), record.Completed)
}

func piExpectNoText(w *world, what, text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.t.Errorf("%s has %q", what, part)
		}
	}
}

func TestPiIsReplacedOnlyWhenItIsStale(t *testing.T) {
	w := newWorld(t, pi)
	thread := w.open(record.ModeAsk)
	first := piTurn(w, thread)
	if w.session(piTurn(w, thread)).ID != w.session(first).ID {
		t.Error("the process was replaced though nothing had changed")
	}

	outside := w.model.prompt(say("In the terminal."))
	id := get[record.Thread](w, "threads/"+thread).Conversation
	terminal := exec.CommandContext(t.Context(), w.program[0], slices.Concat(w.program[1:], []string{"--session", id, "--print", outside})...)
	terminal.Env = w.env
	terminal.Dir = w.project
	w.must(terminal.Run())
	w.expectText("the conversation", w.model.lastAsked(piTurn(w, thread).Prompt).texts("user"), first.Prompt, outside)

	w.write(w.file("AGENTS.md"), "Prefer plums.")
	w.expectText("the instructions", w.model.lastAsked(piTurn(w, thread).Prompt).body, "Prefer plums.")
}

func TestPiNeverRunsAPromptWithoutItsConversation(t *testing.T) {
	w := piWithCommands(t)
	thread := w.open(record.ModeAsk)
	history := func() string { return w.model.lastAsked(piTurn(w, thread).Prompt).texts("user") }

	// Pi has stored nothing of a conversation whose first prompt failed, and nothing is lost with it.
	piTypes(w, thread, "/trip", record.Failed)
	before := piTurn(w, thread)

	piTypes(w, thread, "/afresh", record.Completed)
	after := piTurn(w, thread)

	elsewhere := w.path("elsewhere.jsonl")
	w.write(elsewhere, toJSON(object{"type": "session", "version": 3, "id": "far", "timestamp": "2020-01-01T00:00:00Z", "cwd": w.path("tmp")})+"\n")
	piTypes(w, thread, "/goto "+elsewhere, record.Completed)
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "has switched", "stays in its own directory")

	// Pi files a conversation under the real path of its directory.
	w.reeve("stop", thread)
	w.awaitNoProcess()
	w.must(os.Rename(w.project, w.path("moved")))
	w.must(os.Symlink(w.path("moved"), w.project))
	resumed := history()
	w.expectText("the conversation", resumed, after.Prompt)
	piExpectNoText(w, "the conversation", resumed, before.Prompt)

	w.reeve("stop", thread)
	w.awaitNoProcess()
	w.must(os.RemoveAll(piFile(w, "sessions")))
	lost := w.ended(w.send(thread, say("Unreachable.")), record.Failed)
	w.expectText("the error", lost.Error, "Pi has no conversation with that id")
}

func TestPiRunsACommandOrFails(t *testing.T) {
	w := piWithCommands(t)
	piSettings(w, object{"compaction": object{"keepRecentTokens": 1}})
	thread := w.open(record.ModeFull)
	first := piTurn(w, thread)
	piTurn(w, thread)

	compacted := piTypes(w, thread, "/compact Keep the plums.", record.Completed)
	if !w.model.saw("Keep the plums.") || w.model.saw("/compact") || compacted.Usage.OutputTokens == 0 {
		t.Errorf("it was not compacted as told, or the tokens were not counted: %s", toJSON(compacted))
	}
	piExpectNoText(w, "the compacted conversation", w.model.lastAsked(piTurn(w, thread).Prompt).texts("user"), first.Prompt)

	piTypes(w, thread, "/share", record.Completed)
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "has compacted", "Shared in my own way.")

	for text, reason := range map[string]string{
		"/model other":  "reeve set THREAD --model",
		"/llama":        "only in Pi's terminal",
		"Swallow this.": "did not give it to the model",
		w.model.prompt(use(piRead("fatal")), say("Unreachable.")): "Never that.",
	} {
		w.expectText("the error of "+text, piTypes(w, thread, text, record.Failed).Error, reason)
	}
}

func TestPiTakesNoCommandFromAnAgent(t *testing.T) {
	w := piWithCommands(t)
	w.write(piFile(w, "prompts/review.md"), "A template's text. $@")
	w.write(piFile(w, "skills/juggle/SKILL.md"), "---\nname: juggle\ndescription: Juggles.\n---\nA skill's text.")
	thread := w.open(record.ModeReadOnly)
	var texts []string
	for _, command := range []string{"/mark ", "/review ", "/skill:juggle ", "/compact "} {
		texts = append(texts, command+w.model.prompt(say("Read it.")))
	}
	child := w.delegate(thread, pi, say("Ready.")).ChildThread
	var calls []call
	for _, text := range texts {
		calls = append(calls, w.mcpTool("reeve", "thread_send", object{"thread_id": child, "message": text}))
	}
	w.ended(w.send(thread, use(calls...), say("Sent.")), record.Completed)
	for _, text := range texts {
		w.await("the model to be given "+text, patience, func() bool { return w.model.saw(text) })
	}
	w.expectFile("marked", false)
	if w.model.saw("A template's text.") || w.model.saw("A skill's text.") {
		t.Error("a template or a skill was expanded")
	}
}
