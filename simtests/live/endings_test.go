//go:build live && linux

package live

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// sleeper outlasts any test, and still ends by itself if all else fails.
const sleeper = "sleep 600"

// blocked is a run whose second command waits for approval. Its first has left a process in a session of its own.
type blocked struct {
	*world
	run      record.Run
	approval record.Request
}

func block(w *world) blocked {
	w.t.Helper()
	if w.unconfine != nil {
		w.unconfine(w)
	}
	// The command stays until its child has left its session, or the provider could take the child with it.
	detach := "setsid sh -c 'touch detached; exec " + sleeper + "' </dev/null >/dev/null 2>&1 & until [ -e detached ]; do sleep 0.05; done"
	run := w.send(w.open(record.ModeAsk), use(w.command(detach)), use(w.command("touch never")), say("Unreachable."))
	w.reeve("approve", w.pending(record.RequestCommand).ID)
	request := w.pending(record.RequestCommand)
	w.expectText("the command", request.Command, "touch never")
	w.await("the detached process", patience, func() bool { return w.isRunning(sleeper) })
	return blocked{w, run, request}
}

func (b blocked) expectWithdrawn(status record.Status, cause record.Cause) {
	b.t.Helper()
	if run := b.ended(b.run, status); run.Cause != cause {
		b.t.Errorf("the run's cause is %q, want %q", run.Cause, cause)
	}
	var problem record.Problem
	code := b.request(http.MethodPost, "requests/"+b.approval.ID+"/answer", record.Verdict{Decision: record.Allow}, &problem)
	if code != http.StatusConflict || problem.Code != record.RequestClosed {
		b.t.Errorf("a late answer got %d %+v", code, problem)
	}
	if o := b.start("approve", b.approval.ID)(); o.status != 1 {
		b.t.Errorf("a late reeve approve: %+v", o)
	}
	if r := get[record.Request](b.world, "requests/"+b.approval.ID); r.Status != record.Withdrawn || r.Cause != cause {
		b.t.Errorf("the request is %s with cause %q, want withdrawn with %q", r.Status, r.Cause, cause)
	}
	if count := get[record.Thread](b.world, "threads/"+b.run.Thread).PendingRequests; count != 0 {
		b.t.Errorf("the thread counts %d pending requests", count)
	}
}

// expectNextRun checks that the thread goes on where it was, still asks, and never runs what was withdrawn.
func (b blocked) expectNextRun() record.Run {
	b.t.Helper()
	next := b.send(b.run.Thread, use(b.command("touch next")), say("Went on."))
	request := b.pending(record.RequestCommand)
	b.expectText("the command", request.Command, "touch next")
	b.reeve("approve", request.ID)
	next = b.ended(next, record.Completed)
	b.expectText("what the model was sent", b.model.lastAsked(next.Prompt).texts("user"), b.run.Prompt)
	b.expectFile("next", true)
	b.expectFile("never", false)
	return next
}

func TestStopRunWithApprovalPending(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		b := block(w)
		w.reeve("stop", b.run.ID)
		b.expectWithdrawn(record.Interrupted, record.CauseStopped)
		if next := b.expectNextRun(); next.Session != w.session(b.run).ID {
			t.Error("the session was not reused")
		}
		w.reeve("stop", b.run.Thread)
		w.awaitNoProcess()
		w.expectFile("never", false)
	})
}

func TestStopThreadWithApprovalPending(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		b := block(w)
		w.reeve("stop", b.run.Thread)
		b.expectWithdrawn(record.Interrupted, record.CauseStopped)
		if session := w.session(b.run); session.Status != record.Closed {
			t.Errorf("the session is %s", session.Status)
		}
		w.awaitNoProcess()
		b.expectNextRun()
	})
}

func TestProviderKilledWithApprovalPending(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		b := block(w)
		pid := w.session(b.run).PID
		if _, ours := w.processes()[pid]; !ours {
			t.Fatalf("the session's pid %d is not among %v", pid, w.processes())
		}
		w.must(syscall.Kill(pid, syscall.SIGKILL))
		b.expectWithdrawn(record.Failed, record.CauseProviderExited)
		w.awaitNoProcess()
		b.expectNextRun()
	})
}

func TestDaemonKilledWithNoGrace(t *testing.T) {
	forEachAgent(t, func(_ *testing.T, w *world) {
		w.endAgentsWithDaemon()
		b := block(w)
		w.endDaemon(syscall.SIGKILL)
		w.awaitNoProcess() // with no daemon to see to it
		w.serve()
		b.expectWithdrawn(record.Interrupted, record.CauseDaemonRestart)
		b.expectNextRun()
	})
}

func TestStopEndsTheRunningCommand(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeFull)
		// Codex by itself still ends a command in its first moments.
		run := w.send(thread, use(w.command("sleep 2; "+sleeper+"; touch never")), say("Unreachable."))
		w.await("the command", patience, func() bool { return w.isRunning(sleeper) })
		w.reeve("stop", run.ID)
		run = w.ended(run, record.Interrupted)
		w.await("the command to end", killLimit, func() bool { return !w.isRunning(sleeper) })
		if next := w.ended(w.send(thread, say("Went on.")), record.Completed); next.Session != run.Session {
			t.Error("the command ended only with its session")
		}
		w.expectFile("never", false)
	})
}

// A provider may miss an interrupt that comes before its turn has properly begun.
func TestStopAsTheRunStarts(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeFull)
		first := w.ended(w.send(thread, say("Ready.")), record.Completed)
		for range 5 {
			run := w.send(thread, use(w.command(sleeper)), say("Unreachable."))
			// No pause between looks, so that the Stop is close behind the prompt.
			for deadline := time.Now().Add(patience); run.Status == record.Queued && time.Now().Before(deadline); {
				run = get[record.Run](w, "runs/"+run.ID)
			}
			api[record.Run](w, http.MethodPost, "runs/"+run.ID+"/stop", nil)
			w.ended(run, record.Interrupted)
			if next := w.ended(w.send(thread, say("Went on.")), record.Completed); next.Result != "Went on." || next.Session != first.Session {
				t.Fatalf("after a stop in session %s: %s", first.Session, toJSON(next))
			}
		}
		if w.isRunning(sleeper) {
			t.Error("a stopped run's command is running")
		}
	})
}
