//go:build live && linux

package live

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// claudeJobs waits until a thread has had this many.
func (w *world) claudeJobs(thread string, count int) (jobs []record.Subagent) {
	w.t.Helper()
	w.await("the jobs", patience, func() bool {
		jobs = slices.DeleteFunc(get[record.State](w, "threads/"+thread+"/tree").Subagents, func(s record.Subagent) bool { return !s.Job })
		return len(jobs) == count
	})
	return jobs
}

// awaitSavedByClaude waits out the lag with which Claude saves a conversation.
func (w *world) awaitSavedByClaude(thread, text string) (conversation string) {
	w.t.Helper()
	conversation = get[record.Thread](w, "threads/"+thread).Conversation
	w.await("the turn to be saved", patience, func() bool {
		saved, _ := filepath.Glob(w.path("home", ".claude", "projects", "*", conversation+".jsonl"))
		return slices.ContainsFunc(saved, func(path string) bool { return strings.Contains(w.read(path), text) })
	})
	return conversation
}

func TestClaudesBackgroundBuildHoldsItsTask(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeFull)
	answer := w.model.prompt(say("Thank you."))
	build := backgroundShell("until [ -e released ]; do sleep 0.05; done; touch built")
	build.calls[0].arguments["description"] = w.model.prompt(say(answer)) // which Claude hears when it ends
	task := w.delegate(thread, claude, build, say("I have only started it."))
	job := w.claudeJobs(task.ChildThread, 1)[0]
	w.ended(list[record.Run](w, "threads/"+task.ChildThread+"/runs")[0], record.Completed)
	task = w.lastTask(thread)
	if task.Status != record.Running {
		t.Fatalf("the task has ended early: %s", toJSON(task))
	}
	w.write(w.file("released"), "")
	w.subagentEnded(job.ID, record.Completed, "")
	if got, task := w.reeve("wait", thread), w.lastTask(thread); got != "Thank you." || task.Result != answer {
		t.Errorf("the parent's last word is %q, and the task is %s", got, toJSON(task))
	}
	w.expectFile("built", true)
}

func TestClaudesJobsAreStoppedOneByOne(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeFull)
	commands := []string{"sleep 601", "sleep 602", "sleep 603"}
	run := w.ended(w.send(thread,
		backgroundShell(commands[0]),
		claudeTool("Monitor", object{"description": "Watch", "timeout_ms": 600_000, "command": commands[1]}),
		w.subagent(backgroundShell(commands[2]), say("Waiting.")),
		say("Left running.")), record.Completed)
	jobs := w.claudeJobs(thread, len(commands))
	w.await("the commands", patience, func() bool {
		return !slices.ContainsFunc(commands, func(line string) bool { return !w.isRunning(line) })
	})
	w.subagentEnded(jobs[2].Owner, record.Completed, "")
	for i, job := range jobs {
		if !w.isRunning(commands[i]) {
			t.Errorf("%s ended with another job", commands[i])
		}
		w.reeve("stop", job.ID)
		w.await("the job's command to end", killLimit, func() bool { return !w.isRunning(commands[i]) })
	}
	w.runsOnceIdle(thread, 1)
	if next := w.ended(w.send(thread, say("Went on.")), record.Completed); next.Session != run.Session {
		t.Error("the session was not reused")
	}
	if subagents := get[record.State](w, "threads/"+thread+"/tree").Subagents; len(subagents) != len(jobs)+1 {
		t.Errorf("the stop of its job woke the subagent: %s", toJSON(subagents))
	}
}

func TestClaudesIdleProcessIsReplacedOnceStale(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeAsk)
	first := w.ended(w.send(thread, say("First.")), record.Completed)
	conversation := w.awaitSavedByClaude(thread, "First.")
	if second := w.ended(w.send(thread, say("Second.")), record.Completed); second.Session != first.Session {
		t.Error("its own saving made the process stale")
	}
	w.awaitSavedByClaude(thread, "Second.")

	outside := w.model.prompt(say("Outside."))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	own := exec.CommandContext(ctx, w.program[0], "--resume="+conversation, "--print", outside)
	own.Env = w.env
	own.Dir = w.project
	w.must(own.Run())
	third := w.ended(w.send(thread, say("Third.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(third.Prompt).texts("user"), first.Prompt, outside)

	w.write(w.file("CLAUDE.md"), "Use tabs.")
	fourth := w.ended(w.send(thread, say("Fourth.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(fourth.Prompt).body, "Use tabs.", third.Prompt, "Third.")
}

func TestClaudeResumesAfterAKillAtItsFirstRequest(t *testing.T) {
	w := newWorld(t, claude)
	first := w.send(w.open(record.ModeAsk), use(w.command("touch never")), say("Unreachable."))
	w.approvalOf("touch never")
	w.must(syscall.Kill(w.session(first).PID, syscall.SIGKILL))
	w.ended(first, record.Failed)
	next := w.ended(w.send(first.Thread, say("Went on.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(next.Prompt).texts("user"), first.Prompt)
}

func TestClaudeFailsWhatItDidNotFinish(t *testing.T) {
	w := newWorld(t, claude)
	const stop = `echo '{"continue":false,"stopReason":"Enough"}'`
	for event, want := range map[string]string{"PostToolUse": "a hook stopped the turn", "UserPromptSubmit": "Enough"} {
		setClaudeSettings(w, object{"hooks": claudeHook(event, stop)})
		run := w.ended(w.send(w.open(record.ModeAsk), use(w.command("echo")), say("Unreachable.")), record.Failed)
		w.expectText("the run's error", run.Error, want)
	}
	setClaudeSettings(w, object{})
	for prompt, want := range map[string]string{"/vim": "isn't available", "/compact": "No messages to compact"} {
		run := w.sendText(w.open(record.ModeAsk), prompt)
		w.expectText("the run's error", w.ended(run, record.Failed).Error, want)
	}
}

func TestClaudesUsageOutlastsAStopOfItsThread(t *testing.T) {
	w := newWorld(t, claude)
	run := w.send(w.open(record.ModeAsk), use(w.command("echo")), use(w.command("touch never")), say("Unreachable."))
	w.approvalOf("touch never")
	w.reeve("stop", run.Thread)
	if used := w.ended(run, record.Interrupted).Usage; used.InputTokens != 2*inputTokens {
		t.Errorf("the usage is %s", toJSON(used))
	}
}
