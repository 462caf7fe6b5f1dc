//go:build live && linux

package live

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// newFamily is a world whose threads are the parent's provider's, and that has the child's too.
func newFamily(t *testing.T, parent, child agent) (w *world, thread string) {
	w = newWorld(t, parent)
	w.addProvider(child)
	return w, w.open(record.ModeAsk)
}

func (w *world) addProvider(other agent) {
	w.model.speak(other.dialect)
	command, env := other.setUp(w)
	w.env = append(w.env, env...)
	w.others = fmt.Sprintf("[providers.%s]\ncommand = %s\n", other.name, toJSON(command))
	w.configure()
}

// call has the parent use one of Reeve's tools in a run of its own, and returns what the model got back.
func (w *world) call(thread, tool string, arguments object) string {
	w.t.Helper()
	run := w.ended(w.send(thread, w.reeveTool(tool, arguments), say("Called.")), record.Completed)
	messages := w.model.lastAsked(run.Prompt).messages
	for _, m := range slices.Backward(messages) {
		if m.role == "tool" {
			return m.text
		}
	}
	w.t.Fatalf("the model got no result: %v", messages)
	return ""
}

// delegate has the parent delegate to a child that gives these replies.
func (w *world) delegate(thread string, child agent, replies ...reply) record.Task {
	w.t.Helper()
	result := w.call(thread, "delegate_task", object{"provider": child.name, "title": "A task", "task": w.model.prompt(replies...)})
	task := w.lastTask(thread)
	w.expectText("the tool's result", result, task.ID)
	return task
}

func (w *world) lastTask(thread string) record.Task {
	w.t.Helper()
	tasks := list[record.Task](w, "threads/"+thread+"/tasks?order=desc")
	if len(tasks) == 0 {
		w.t.Fatal("there is no task")
	}
	return tasks[0]
}

func (w *world) wakes(thread string) []record.Run {
	return slices.DeleteFunc(list[record.Run](w, "threads/"+thread+"/runs"), func(r record.Run) bool { return r.Origin != record.OriginWake })
}

func (w *world) awaitGone(pid int) {
	w.t.Helper()
	w.await(fmt.Sprint("the end of process ", pid), killLimit, func() bool { return w.processes()[pid] == "" })
}

func (w *world) askerOf(request record.Request) record.Run {
	return get[record.Run](w, "runs/"+request.Owner)
}

func TestCodexDelegatesToClaudeAndIsWokenOnce(t *testing.T) {
	w, thread := newFamily(t, codex, claude)
	result := w.model.prompt(say("Thank you."))
	w.delegate(thread, claude, use(claude.command("touch made")), say(result))
	request := w.approvalOf("touch made")
	child := w.session(w.askerOf(request)).PID
	w.reeve("approve", request.ID)

	if got := w.reeve("wait", thread); got != "Thank you." {
		t.Errorf("the parent's last word is %q", got)
	}
	w.expectFile("made", true)
	w.awaitGone(child)
	wakes, task := w.wakes(thread), w.lastTask(thread)
	if len(wakes) != 1 || task.Status != record.Completed || task.Result != result || task.DeliveredTo != wakes[0].ID {
		t.Fatalf("the task is %s, and the wakes are %s", toJSON(task), toJSON(wakes))
	}
	if told := w.model.lastAsked(result).texts("user"); strings.Count(told, result) != 1 {
		t.Errorf("the parent's model was told:\n%s", told)
	}

	// The id outlasts the parent's process, and the child's conversation its own.
	parent := w.session(wakes[0]).PID
	if _, ours := w.processes()[parent]; !ours {
		t.Fatalf("the session's pid %d is not among %v", parent, w.processes())
	}
	w.must(syscall.Kill(parent, syscall.SIGKILL))
	w.await("the session to close", patience, func() bool { return w.session(wakes[0]).IsClosed() })
	w.expectText("the status", w.call(thread, "task_status", object{"task_id": strings.TrimPrefix(task.ID, "tsk_")}), task.ID, "completed", result)
	again := w.model.prompt(say(w.model.prompt(say("Thank you again."))))
	w.call(thread, "thread_send", object{"thread_id": task.ChildThread, "message": again})
	if got := w.reeve("wait", thread); got != "Thank you again." {
		t.Errorf("the parent's last word is %q", got)
	}
	w.model.mutex.Lock()
	defer w.model.mutex.Unlock()
	if !slices.ContainsFunc(w.model.asked, func(a asking) bool {
		return strings.Contains(a.texts("user"), again) && strings.Contains(a.texts("assistant"), result)
	}) {
		t.Error("the child has forgotten its own reply")
	}
}

func TestClaudeCancelsAndRedirectsPi(t *testing.T) {
	w, thread := newFamily(t, claude, pi)
	blockedChild := func(name string) (record.Task, record.Request, int) {
		task := w.delegate(thread, pi, use(pi.command("touch "+name)), say("Unreachable."))
		request := w.approvalOf("touch " + name)
		w.expectText("the status", w.call(thread, "task_status", object{"task_id": task.ID, "wait_seconds": 45}), request.ID, "touch "+name)
		return task, request, w.session(w.askerOf(request)).PID
	}
	expectWithdrawn := func(request record.Request, pending int) {
		t.Helper()
		request = get[record.Request](w, "requests/"+request.ID)
		for _, id := range []string{thread, request.Thread} {
			if count := get[record.Thread](w, "threads/"+id).PendingRequests; request.Cause != record.CauseStopped || count != pending {
				t.Errorf("%s counts %d, and the request is %s", id, count, toJSON(request))
			}
		}
	}

	task, request, pid := blockedChild("cancelled")
	w.expectText("the cancel", w.call(thread, "task_cancel", object{"task_id": task.ID}), "interrupted", "dropped")
	expectWithdrawn(request, 0)
	w.awaitGone(pid)

	task, request, _ = blockedChild("interrupted")
	instead := w.model.prompt(use(pi.command("touch instead")), say(w.model.prompt(say("Thank you."))))
	w.ended(w.send(thread,
		w.reeveTool("thread_interrupt", object{"thread_id": task.ChildThread}),
		w.reeveTool("thread_send", object{"thread_id": task.ChildThread, "message": instead}), say("Redirected.")), record.Completed)
	next := w.approvalOf("touch instead")
	expectWithdrawn(request, 1)
	if redirected := w.lastTask(thread); next.Thread != task.ChildThread || redirected.ID == task.ID || redirected.Status != record.Running {
		t.Errorf("after the redirection, the task is %s", toJSON(redirected))
	}
	w.reeve("approve", next.ID)
	if got, wakes := w.reeve("wait", thread), w.wakes(thread); got != "Thank you." || len(wakes) != 1 {
		t.Errorf("the parent's last word is %q, after the wakes %s", got, toJSON(wakes))
	}
	for name, want := range map[string]bool{"cancelled": false, "interrupted": false, "instead": true} {
		w.expectFile(name, want)
	}
}

func TestClaudesAnswerAfterItsBackgroundAgentIsTheResult(t *testing.T) {
	w, thread := newFamily(t, codex, claude)
	answer := w.model.prompt(say("Thank you."))
	background := w.model.prompt(use(claude.command("touch found")), say(w.model.prompt(say(answer))))
	task := w.delegate(thread, claude, use(claude.spawn(background)), say("I have only started it."))
	request := w.approvalOf("touch found")
	w.ended(list[record.Run](w, "threads/"+task.ChildThread+"/runs")[0], record.Completed)
	task = w.lastTask(thread)
	if task.Status != record.Running {
		t.Fatalf("the task has ended early: %s", toJSON(task))
	}
	w.reeve("approve", request.ID)
	if got, task := w.reeve("wait", thread), w.lastTask(thread); got != "Thank you." || task.Result != answer || len(w.wakes(thread)) != 1 {
		t.Errorf("the parent's last word is %q, and the task is %s", got, toJSON(task))
	}
}
