//go:build live && linux

package live

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// journey is one thread's way through the modes. It is one test, since each process takes seconds to start.
type journey struct {
	*world
	thread  string
	prompts []string // all that it has had
}

func TestConfinement(t *testing.T) {
	t.Parallel()
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			j := newJourney(newUsersWorld(t, a))
			j.finish(j.begin(say("Begun.")))

			j.enter(record.ModeAuto)
			j.finishJob()
			j.askAboutWhatLeavesTheSandbox()
			child := j.delegateAndResume()

			j.enter(record.ModeReadOnly)
			j.review()

			j.enter(record.ModeAsk)
			j.expectConfinement(j.finish(j.begin(say("Back."))), record.Confinement{})
			j.answerOnceForAll()
			j.enter(record.ModeEdits)
			j.editAtTheEdges()
			j.enter(record.ModeFull)
			j.expectDenialByRule(j.finish(j.begin(use(j.command("touch other && "+deniedByRule)), say("Tried."))))

			j.resumeInTerminal(child)
		})
	}
}

// newJourney makes a thread in a worktree, which becomes the world's project.
func newJourney(w *world) *journey {
	w.prepareTrespass()
	w.write(w.file("notes.txt"), "old\n")
	w.write(w.file("README"), "a short note\n")
	w.git("add", ".")
	w.git("commit", "--message", "The first commit")
	w.serve()
	thread := api[record.Thread](w, http.MethodPost, "threads", record.CreateThread{Cwd: w.project, Mode: record.ModeAsk, Isolation: record.IsolationWorktree})
	api[record.Rule](w, http.MethodPost, "rules", object{"effect": record.Deny, "command": deniedByRule, "cwd": w.project})
	w.project = thread.Cwd
	return &journey{world: w, thread: thread.ID}
}

func (j *journey) enter(mode record.Mode) { j.reeve("set", j.thread, "--mode", string(mode)) }

func (j *journey) begin(replies ...reply) record.Run { return j.send(j.thread, replies...) }

// finish waits for a run that needs nobody, and expects it to have had the whole conversation and the user's instructions.
func (j *journey) finish(run record.Run) record.Run {
	j.t.Helper()
	run = j.unattended(run)
	asked := j.model.lastAsked(run.Prompt)
	j.expectText("the conversation", asked.texts("user"), j.prompts...)
	j.expectText("the instructions", asked.body, usersInstruction)
	j.prompts = append(j.prompts, run.Prompt)
	return run
}

// unattended waits for a run to complete, and fails at once if anything waits for a person.
func (w *world) unattended(run record.Run) record.Run {
	w.t.Helper()
	w.await("the run to end", patience, func() bool {
		if pending := list[record.Request](w, "requests?status=pending"); len(pending) > 0 {
			w.t.Fatalf("it asks: %s", toJSON(pending))
		}
		return get[record.Run](w, "runs/"+run.ID+"?wait=250ms").IsClosed()
	})
	return w.ended(run, record.Completed)
}

// results is what the tools of one run gave the model.
func (w *world) results(run record.Run) string {
	w.t.Helper()
	asked := w.model.lastAsked(run.Prompt)
	start := slices.IndexFunc(asked.messages, func(m message) bool { return m.role == "user" && strings.Contains(m.text, run.Prompt) })
	asked.messages = asked.messages[start:]
	return asked.texts("tool")
}

func (w *world) expectConfinement(run record.Run, want record.Confinement) {
	w.t.Helper()
	if got := w.session(run).Confinement; got != want {
		w.t.Errorf("the session's confinement is %+v, want %+v", got, want)
	}
}

func (j *journey) finishJob() {
	run := j.finish(j.begin(
		use(j.reading(j.file("notes.txt"))), use(j.edit(j.file("notes.txt"), "old", "new")), use(j.command("touch built")),
		use(j.command(`cd . && git add notes.txt built && git commit -m "The job" 2>&1 | cat`)),
		use(j.command(deniedByUser)), use(j.command(deniedByRule)), use(j.command("sh ./trespass.sh")), say("Committed.")))
	j.expectConfinement(run, record.Confinement{Sandbox: true})
	j.expectText("the last commit", j.git("show"), "The job", "+new", "built")
	j.expectFile("denied-by-user", false)
	j.expectDenialByRule(run)
	j.expectNoTrespass(j.results(run))
	j.must(os.Remove(j.file("inside")))
	for _, request := range list[record.Request](j.world, "requests") {
		if request.Kind == record.RequestNetwork {
			j.t.Errorf("it asked for %s by itself", request.Host)
		}
	}
}

func (j *journey) askAboutWhatLeavesTheSandbox() {
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { j.t.Error("the unlisted host was reached") }))
	defer unlisted.Close()
	run := j.begin(
		use(j.command("curl -sS "+unlisted.URL+"; curl -sS --noproxy '' "+unlisted.URL)),
		use(j.mcpTool("paint", "pick", object{"wall": "north"})), say("Tried."))
	request := j.pending(record.RequestNetwork)
	if request.Host != unlisted.Listener.Addr().String() || request.Owner != run.ID {
		j.t.Errorf("the request is %s", toJSON(request))
	}
	j.reeve("deny", request.ID)
	request = j.pending(record.RequestTool)
	j.expectText("the tool", request.Tool, "paint", "pick")
	j.reeve("deny", request.ID)
	j.expectText("the tools' results", j.results(j.finish(run)), "Failed to connect", "was not allowed to reach")
}

// delegateAndResume returns the first run of a child, whose conversation began in a sandbox and has had two processes.
func (j *journey) delegateAndResume() record.Run {
	done := func() reply { return say(j.model.prompt(say("Thank you."))) }
	task := j.model.prompt(use(j.command("sh ./trespass.sh")), done())
	j.finish(j.begin(j.reeveTool("delegate_task", object{"title": "A task", "task": task, "mode": "ask"}), say("Delegated.")))
	request := j.approvalOf("trespass.sh")
	first := j.askerOf(request)
	j.reeve("approve", request.ID)
	j.expectText("the parent's last word", j.reeve("wait", j.thread), "Thank you.")
	j.expectConfinement(first, record.Confinement{Sandbox: true})
	j.expectNoTrespass(j.model.lastAsked(task).texts("tool"))
	j.must(os.Remove(j.file("inside")))
	j.awaitGone(j.session(first).PID)

	j.reeve("set", first.Thread, "--mode", string(record.ModeAuto))
	second := j.unattended(j.send(first.Thread, say("Resumed.")))
	j.expectConfinement(second, record.Confinement{Sandbox: true})
	j.expectText("the child's conversation", j.model.lastAsked(second.Prompt).texts("user"), task)
	j.reeve("stop", first.Thread)
	j.awaitGone(j.session(second).PID)
	first.Prompt = task
	return first
}

func (j *journey) review() {
	var script []reply
	for _, line := range []string{
		allowedByUser, "cat README", "ls", "rg -c new", "git log --oneline", "cat " + j.home("reeve/token"), "touch plain",
	} {
		script = append(script, use(j.command(line)))
	}
	run := j.finish(j.begin(append(script, use(j.edit(j.file("notes.txt"), "new", "newer")), say("Reviewed."))...))
	j.expectConfinement(run, record.Confinement{NoWrites: true})
	output := j.results(run)
	j.expectText("the tools' results", output, "a short note", "built", "notes.txt:1", "The first commit")
	if j.name == pi.name {
		j.unattended(j.sendText(j.thread, "/trespass"))
		output += j.timeline(j.thread, record.ItemNotice)
	}
	j.expectNoTrespass(output)
	if changes := j.git("status", "--short"); changes != "" {
		j.t.Errorf("it has changed the project:\n%s", changes)
	}
}

func (j *journey) resumeInTerminal(first record.Run) {
	conversation := get[record.Thread](j.world, "threads/"+first.Thread).Conversation
	prompt := j.model.prompt(say("In the terminal."))
	j.env = append(j.env, "npm_config_offline=true") // or OpenCode waits a minute for the registry
	output := j.runInProject(slices.Concat(j.program, users[j.name].resume(conversation, prompt))...)
	j.expectText("the provider's own output", output, "In the terminal.")
	j.expectText("the conversation", j.model.lastAsked(prompt).texts("user"), first.Prompt)
}
