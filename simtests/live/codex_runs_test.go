//go:build live && linux

package live

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestCodexCommandsAndResuming(t *testing.T) {
	w := newWorld(t, codex)
	thread := w.open(record.ModeAsk)
	// The process ends with this run, so the next resumes a conversation that has had no turn.
	w.expectText("the error", w.ended(w.sendText(thread, "/model other"), record.Failed).Error, "only in Codex's own terminal")
	first := w.ended(w.send(thread, say("First.")), record.Completed)

	compacted := w.ended(w.sendText(thread, "/compact"), record.Completed)
	items := list[record.Item](w, "threads/"+thread+"/items")
	if w.model.saw("/compact") || !slices.ContainsFunc(items, func(i record.Item) bool { return i.Title == "compact the context" }) {
		t.Errorf("nothing was compacted: %s", toJSON(items))
	}
	if compacted.Session != first.Session {
		t.Error("the process was replaced, though nothing had changed")
	}

	w.write(w.file("AGENTS.md"), "Always rhyme.")
	w.write(codexFile(w, "rules/new.rules"), codexRule("forbidden", "touch"))
	run := w.ended(w.send(thread, use(w.command("touch made")), say("Tried.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).body, "Always rhyme.", "policy forbids")

	w.reeve("stop", thread)
	w.awaitNoProcess()
	archive := exec.CommandContext(t.Context(), w.program[0], w.program[1], "archive", get[record.Thread](w, "threads/"+thread).Conversation)
	archive.Env = w.env
	archive.Dir = w.project
	if output, err := archive.CombinedOutput(); err != nil {
		t.Fatalf("codex archive: %v\n%s", err, output)
	}
	last := w.ended(w.send(thread, say("Back.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(last.Prompt).texts("user"), run.Prompt)
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "archived")
}

func TestCodexExpandsOnlyAPersonsMention(t *testing.T) {
	w := newWorld(t, codex)
	skill := w.file(".agents/skills/deploy/SKILL.md")
	w.write(skill, "---\nname: deploy\ndescription: Ships it.\n---\nThe skill's steps.")
	thread := w.open(record.ModeFull)
	text := w.model.prompt(say("Done.")) + " Use $deploy, or [$it](" + skill + ")."
	w.call(thread, "delegate_task", object{"provider": w.name, "title": "A task", "task": text})
	w.await("the child's prompt", patience, func() bool { return w.model.saw(text) })
	expectNoText(w, "what the child's model was sent", w.model.lastAsked(text).body, "The skill's steps.")

	run := w.ended(w.sendText(thread, w.model.prompt(say("Done."))+" Use $deploy."), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).body, "The skill's steps.")
}

func TestCodexHookThatBlocksAPromptFailsItsRun(t *testing.T) {
	w := newWorld(t, codex)
	w.write(w.file(".codex/hooks.json"), codexHook("UserPromptSubmit", `echo '{"continue": false, "stopReason": "Not today."}'`))
	w.expectText("the error", w.ended(w.send(w.open(record.ModeFull), say("Unreachable.")), record.Failed).Error, "Not today.")
}

func TestCodexBackgroundCommandsAreJobs(t *testing.T) {
	w := newWorld(t, codex)
	w.unconfine(w)
	background := func(line string) reply {
		return use(call{tool: "exec_command", arguments: object{"cmd": line, "yield_time_ms": 250}})
	}
	const build = "until test -e go; do sleep 0.1; done; echo built-$((6*7))"
	thread := w.open(record.ModeFull)
	w.ended(w.send(thread, background(build), background("sleep 301"), say("Started.")), record.Completed)
	jobs := map[string]string{}
	for _, job := range get[record.State](w, "threads/"+thread+"/tree").Subagents {
		if job.Job && job.Status == record.Running {
			jobs[job.Title] = job.ID
		}
	}
	if len(jobs) != 2 {
		t.Fatalf("the jobs are %v", jobs)
	}

	// A Stop of a later run spares them.
	run := w.send(thread, use(w.command("sleep 302")), say("Unreachable."))
	w.await("the command to start", patience, func() bool { return w.isRunning("sleep 302") })
	w.reeve("stop", run.ID)
	w.await("the command to end", killLimit, func() bool { return !w.isRunning("sleep 302") })
	if !w.isRunning("sleep 301") {
		t.Error("the job was ended too")
	}

	w.reeve("stop", jobs["sleep 301"])
	w.await("the job to end", killLimit, func() bool { return !w.isRunning("sleep 301") })
	w.write(w.file("go"), "")
	w.subagentEnded(jobs[build], record.Completed, "")
	w.expectText("the tools' output", w.timeline(thread, record.ItemTool), "built-42")
}

func TestCodexUsageSurvivesAStopOfTheThread(t *testing.T) {
	w := newWorld(t, codex)
	run := w.send(w.open(record.ModeAsk), use(w.command("touch never")), say("Unreachable."))
	w.pending(record.RequestCommand)
	w.await("the count", killLimit, func() bool { return get[record.Run](w, "runs/"+run.ID).Usage.InputTokens > 0 })
	w.reeve("stop", run.Thread)
	got := w.ended(run, record.Interrupted).Usage
	if got.InputTokens != inputTokens || got.OutputTokens != outputTokens {
		t.Errorf("it used %+v", got)
	}
}
