//go:build live && linux

package live

import (
	"encoding/base64"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// newHome is a daemon's machine that has a repository, and no provider, key or login.
func newHome(t *testing.T) *world {
	w := newMachine(t, agent{dialect: anthropic{}, setUp: func(*world) (command, env []string) { return nil, nil }})
	w.write(w.path("data", "config.toml"), fmt.Sprintf("[limits]\nstart_timeout = %q\n[workers]\nlisten = %q\n", patience, rig.FreeAddress()))
	w.commitNotes()
	w.serve()
	return w
}

// addWorker joins a machine that has one provider, and a model of its own which only it knows of.
func (w *world) addWorker(name string, worker *world) *world {
	worker.launch([]string{"REEVE_JOIN=" + w.reeve("worker", "add", name)}, syscall.SIGINT, "worker", "run")
	w.t.Cleanup(func() {
		worker.endDaemon(syscall.SIGINT)
		worker.awaitNoProcess()
	})
	w.await(name+" to join", patience, func() bool { return get[record.Worker](w, "workers/"+name).Status == record.Ready })
	return worker
}

func TestClaudeOnOneWorkerDelegatesToCodexOnAnother(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	one, two := home.addWorker("one", newMachine(t, claude)), home.addWorker("two", newMachine(t, codex))

	childs := two.model.prompt(use(codex.command("echo new > notes.txt")), say(one.model.prompt(say("Woken."))))
	parents := one.model.prompt(claude.reeveTool("delegate_task", object{
		"title": "A task", "task": childs, "provider": codex.name, "worker": "two", "isolation": "worktree",
	}), say("Delegated."))
	id := home.reeve("run", "--detach", "--provider", claude.name, "--worker", "one", "--worktree", "--mode", "ask", parents)

	request := home.approvalOf("echo new")
	task := home.lastTask(id)
	parent, child := get[record.Thread](home, "threads/"+id), get[record.Thread](home, "threads/"+task.ChildThread)
	home.expectRunning(parent, "one", one)
	home.expectRunning(child, "two", two)
	if request.Thread != child.ID || len(home.processes()) > 0 {
		t.Errorf("the request is %s, and the daemon's machine runs %v", toJSON(request), home.processes())
	}
	home.expectNotes(child.Cwd, "old")
	home.reeve("approve", request.ID)
	wake := home.runsOnceIdle(id, 2)[1]
	home.expectText("the wake", wake.Prompt+wake.Result, task.ID, "notes.txt", "Woken.")
	home.expectNotes(child.Cwd, "new")

	merging := home.sendText(id, one.model.prompt(claude.reeveTool("merge_task", object{"task_id": task.ID}), say("Merged.")))
	request = home.pending(record.RequestFileChange)
	home.expectText("the change that is asked for", request.Diff, "\n-old\n+new\n")
	home.expectNotes(parent.Cwd, "old")
	home.reeve("approve", request.ID)
	home.expectText("the tool's result", one.results(home.ended(merging, record.Completed)), "merged", "notes.txt")
	home.expectNotes(parent.Cwd, "new")

	home.runsOnceIdle(id, 3)
	home.expectNotes(home.project, "old")
	home.reeve("merge", id)
	home.expectNotes(home.project, "new")
	home.expectText("the last commit", home.git("show"), "A User", "\n-old\n+new\n")
}

// expectRunning holds that a thread's files and its provider's process are a worker's.
func (w *world) expectRunning(thread record.Thread, name string, worker *world) {
	w.t.Helper()
	session := w.session(list[record.Run](w, "threads/"+thread.ID+"/runs")[0])
	if thread.Worker != name || !strings.HasPrefix(thread.Cwd, worker.root) || !strings.Contains(worker.processes()[session.PID], worker.pkg) {
		w.t.Errorf("%s should be on %s, which runs %v: %s", toJSON(thread), name, worker.processes(), toJSON(session))
	}
}

func TestAutoAndAnAttachmentOnAWorker(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	one := home.addWorker("one", newMachine(t, claude).withUser())
	picture := (&apiUser{world: home}).picture()
	home.write(home.path("shot.png"), string(picture.Data))
	one.write(one.home("documents/letter"), "a plain letter\n")
	credential := one.home("reeve/as-worker/join")

	script := `exec 2>&1; echo x > "$HOME/documents/made"; cat "$HOME/documents/letter" ` + credential + `; echo new > notes.txt; git commit -qam "The job"`
	prompt := one.model.prompt(use(claude.command(script)), say("Done."))
	id := home.reeve("run", "--detach", "--provider", claude.name, "--worker", "one", "--worktree", "--mode", "auto", "--attach", home.path("shot.png"), prompt)
	run := home.unattended(list[record.Run](home, "threads/"+id+"/runs")[0])

	home.expectText("the request", one.model.lastAsked(prompt).body, base64.StdEncoding.EncodeToString(picture.Data))
	home.expectConfinement(run, record.Confinement{Sandbox: true})
	home.expectText("the command's output", one.results(run), "a plain letter")
	home.expectNoText("the command's output", one.results(run), one.read(credential))
	if exists(one.home("documents/made")) {
		t.Error("it made a file outside its worktree")
	}
	home.runsOnceIdle(id, 1)
	home.reeve("merge", id)
	home.expectNotes(home.project, "new")
	home.expectText("the commits", home.git("log"), "The job")
}
