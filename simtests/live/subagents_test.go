//go:build live && linux

package live

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Every script here ends in words, which the model repeats to a provider that
// begins a turn of its own when a subagent ends. No test counts a thread's runs.

func forEachSpawner(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, a := range agents {
		if a.spawn != nil {
			t.Run(a.name, func(t *testing.T) { test(t, newWorld(t, a)) })
		}
	}
	t.Run("codex-v2", func(t *testing.T) { test(t, newWorld(t, codexV2)) })
}

// subagent is the reply that spawns one, which gives these replies in turn.
func (w *world) subagent(replies ...reply) reply { return use(w.spawn(w.model.prompt(replies...))) }

// approvalOf waits for the request to run a command that has this text in it.
func (w *world) approvalOf(command string) (found record.Request) {
	w.t.Helper()
	w.await("the request to run "+command, patience, func() bool {
		for _, found = range list[record.Request](w, "requests?status=pending") {
			if strings.Contains(found.Command, command) {
				return true
			}
		}
		return false
	})
	return found
}

// asker returns the subagent that owns a request, which must itself have this owner.
func (w *world) asker(request record.Request, owner string) record.Subagent {
	w.t.Helper()
	if record.KindOf(request.Owner) != record.KindSubagent {
		w.t.Fatalf("the request is not a subagent's: %s", toJSON(request))
	}
	subagent := get[record.Subagent](w, "subagents/"+request.Owner)
	if subagent.Owner != owner || subagent.Status != record.Running || subagent.Title == "" {
		w.t.Fatalf("want a running subagent of %s, with a title: %s", owner, toJSON(subagent))
	}
	return subagent
}

func (w *world) subagentEnded(id string, status record.Status, cause record.Cause) {
	w.t.Helper()
	var subagent record.Subagent
	w.await("the subagent to end", patience, func() bool {
		subagent = get[record.Subagent](w, "subagents/"+id+"?wait=1s")
		return subagent.IsClosed()
	})
	if subagent.Status != status || subagent.Cause != cause {
		w.t.Fatalf("want a subagent that is %s with cause %q: %s", status, cause, toJSON(subagent))
	}
}

func TestSubagentOutlivesItsRun(t *testing.T) {
	forEachSpawner(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeAsk)
		run := w.send(thread,
			w.subagent(use(w.command("touch child")), say("The child is done.")),
			use(w.command("touch parent")), say("Spawned."))
		request := w.approvalOf("touch child")
		child := w.asker(request, run.ID)
		w.reeve("approve", w.approvalOf("touch parent").ID)
		run = w.ended(run, record.Completed)
		if run.Result != "Spawned." {
			t.Errorf("the result is %q", run.Result)
		}

		w.expectFile("child", false)
		w.reeve("approve", request.ID)
		w.subagentEnded(child.ID, record.Completed, "")
		w.expectFile("child", true)
		output := map[string]string{} // by owner
		for _, item := range list[record.Item](w, "threads/"+thread+"/items") {
			output[item.Owner] += item.Title + "\n" + item.Text + "\n"
		}
		w.expectText("the subagent's output", output[child.ID], "touch child", "The child is done.")
		if strings.Contains(output[child.ID], "touch parent") || strings.Contains(output[run.ID], "touch child") {
			t.Errorf("the run's and the subagent's items are mixed: %s", toJSON(output))
		}
		w.await("the thread to be idle", patience, func() bool { return get[record.Thread](w, "threads/"+thread).Status == record.Idle })
	})
}

func TestStopThreadEndsNestedSubagents(t *testing.T) {
	forEachSpawner(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeAsk)
		inner := w.subagent(use(w.command("touch inner")), say("Unreachable."))
		outer := w.subagent(inner, use(w.command("touch outer")), say("Unreachable."))
		run := w.ended(w.send(thread, outer, say("Spawned.")), record.Completed)
		outerRequest, innerRequest := w.approvalOf("touch outer"), w.approvalOf("touch inner")
		child := w.asker(outerRequest, run.ID)
		grandchild := w.asker(innerRequest, child.ID)

		tree := w.reeve("tree", thread)
		for id, owner := range map[string]string{child.ID: run.ID, grandchild.ID: child.ID, outerRequest.ID: child.ID, innerRequest.ID: grandchild.ID} {
			if got := drawnUnder(tree, id); got != owner {
				t.Errorf("%s is drawn under %q, want %s:\n%s", id, got, owner, tree)
			}
		}

		open := map[string]record.Status{
			child.ID: record.Interrupted, grandchild.ID: record.Interrupted,
			outerRequest.ID: record.Withdrawn, innerRequest.ID: record.Withdrawn,
		}
		change := w.firstChangeTo(child.Header, func() { w.reeve("stop", thread) })
		for r := range change.All() {
			if h := r.Head(); h.Status == open[h.ID] && h.Cause == record.CauseStopped {
				delete(open, h.ID)
			}
		}
		if len(open) > 0 {
			t.Errorf("the change that ends the subagent lacks %v: %s", open, toJSON(change))
		}
		w.ended(run, record.Completed)
		w.awaitNoProcess()
		w.expectFile("outer", false)
		w.expectFile("inner", false)
	})
}

// No provider passes a stop on to what the stopped subagent has spawned.
func TestStopSubagentReachesItsDescendants(t *testing.T) {
	forEachSpawner(t, func(t *testing.T, w *world) {
		// Codex by itself still ends a command in its first moments.
		inner := w.subagent(use(w.command("touch inner; sleep 2; "+sleeper)), say("Unreachable."))
		outer := w.subagent(inner, use(w.command("touch outer")), say("Unreachable."))
		run := w.ended(w.send(w.open(record.ModeAsk), outer, say("Spawned.")), record.Completed)
		child, request := w.asker(w.approvalOf("touch outer"), run.ID), w.approvalOf("touch inner")
		w.reeve("approve", request.ID)
		w.await("the command", patience, func() bool { return w.isRunning(sleeper) })

		w.reeve("stop", child.ID)
		w.subagentEnded(request.Owner, record.Interrupted, record.CauseStopped)
		w.await("the command to end", killLimit, func() bool { return !w.isRunning(sleeper) })
		if next := w.ended(w.send(run.Thread, say("Went on.")), record.Completed); next.Session != run.Session {
			t.Error("the command ended only with its session")
		}
	})
}

// drawnUnder returns the id from which a record branches in the output of reeve tree.
func drawnUnder(tree, id string) string {
	var path []string
	for line := range strings.Lines(tree) {
		const branchWidth = 3
		rest := strings.TrimLeft(line, "│├└─ ")
		depth := len([]rune(strings.TrimSuffix(line, rest))) / branchWidth
		name, _, _ := strings.Cut(rest, " ")
		path = append(path[:min(depth, len(path))], name)
		if name == id && len(path) > 1 {
			return path[len(path)-2]
		}
	}
	return ""
}

// firstChangeTo acts once the event stream is live, and returns the next change that has this record in it.
func (w *world) firstChangeTo(subject record.Header, act func()) record.Change {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	daemon := client.New(w.url, w.token)
	defer daemon.Close()
	for event, err := range daemon.Follow(ctx, subject.Thread, "") {
		w.must(err)
		isSubject := func(r record.Record) bool { return r.Head().ID == subject.ID }
		if event.Type == record.EventLive {
			act()
		} else if event.Type == record.EventChange && slices.ContainsFunc(slices.Collect(event.Change.All()), isSubject) {
			return event.Change
		}
	}
	w.t.Fatalf("the stream had no change to %s", subject.ID)
	return record.Change{}
}

func TestStopSparesOtherSubagents(t *testing.T) {
	forEachSpawner(t, func(t *testing.T, w *world) {
		const spared, stopped, ofStoppedRun = "sleep 601", "sleep 602", "sleep 603"
		// Codex by itself still ends a command in its first moments.
		sleep := func(sleeper string) reply {
			return use(w.command("touch began; sleep 2; " + sleeper + "; touch never"))
		}
		approve := func(sleeper string) record.Request {
			request := w.approvalOf(sleeper)
			w.reeve("approve", request.ID)
			return request
		}
		awaitRunning := func(sleeper string, want bool) {
			t.Helper()
			w.await(fmt.Sprintf("%q to be running: %v", sleeper, want), patience, func() bool { return w.isRunning(sleeper) == want })
		}

		thread := w.open(record.ModeAsk)
		first := w.ended(w.send(thread,
			w.subagent(use(w.command("touch waited")), say("Done.")),
			w.subagent(sleep(spared), say("Unreachable.")),
			w.subagent(sleep(stopped), say("Unreachable.")),
			say("Spawned.")), record.Completed)
		request := w.approvalOf("touch waited")
		waiter, worker, victim := w.asker(request, first.ID), w.asker(approve(spared), first.ID), w.asker(approve(stopped), first.ID)
		awaitRunning(spared, true)
		awaitRunning(stopped, true)

		w.reeve("stop", victim.ID)
		w.subagentEnded(victim.ID, record.Interrupted, record.CauseStopped)
		awaitRunning(stopped, false)

		second := w.send(thread, w.subagent(sleep(ofStoppedRun), say("Unreachable.")), sleep(sleeper), say("Stopped."))
		own := w.asker(approve(ofStoppedRun), second.ID)
		approve(sleeper)
		awaitRunning(ofStoppedRun, true)
		awaitRunning(sleeper, true)
		w.reeve("stop", second.ID)
		w.subagentEnded(own.ID, record.Interrupted, record.CauseStopped)
		awaitRunning(ofStoppedRun, false)
		awaitRunning(sleeper, false)

		w.reeve("approve", request.ID)
		w.subagentEnded(waiter.ID, record.Completed, "")
		w.expectFile("waited", true)
		worker = get[record.Subagent](w, "subagents/"+worker.ID)
		if worker.IsClosed() || !w.isRunning(spared) {
			t.Errorf("the working subagent or its command was not spared: %s", toJSON(worker))
		}
		if session := w.session(first); session.IsClosed() {
			t.Errorf("the session was closed: %s", toJSON(session))
		}
		w.expectFile("never", false)
	})
}

// lossyScript runs a provider and drops each line that tells of a subagent's end.
// In a file, it notes ">" for what the provider is sent, and "<" for what it says.
const lossyScript = `
const isEnd = %s;
const [traffic, program, ...args] = process.argv.slice(2);
const note = mark => require("fs").appendFileSync(traffic, mark);
const provider = require("child_process").spawn(program, args, {stdio: ["pipe", "pipe", "inherit"]});
provider.on("close", status => process.exit(status ?? 1));
process.stdin.on("data", () => note(">")).pipe(provider.stdin);
require("readline").createInterface({input: provider.stdout}).on("line", line => {
  note("<");
  if (!isEnd(JSON.parse(line))) console.log(line);
});
`

func TestSilentSubagentIsProbed(t *testing.T) {
	forEachSpawner(t, func(t *testing.T, w *world) {
		run := loseSubagentsEnd(w)
		w.expectText("the timeline", w.timeline(run.Thread, record.ItemMessage), "Done.")
		if session := w.session(run); session.IsClosed() {
			t.Errorf("the session was closed: %s", toJSON(session))
		}
	})
}

// loseSubagentsEnd has a subagent work in silence, and then end unheard. It returns the run that spawned it.
func loseSubagentsEnd(w *world) record.Run {
	w.write(w.path("lossy.cjs"), fmt.Sprintf(lossyScript, w.subagentEnd))
	w.program = append([]string{programs.Node, w.path("lossy.cjs"), w.path("traffic")}, w.program...)
	w.limits["subagent_silence"] = "1s"
	w.configure()
	quiet := w.subagent(use(w.command("touch began; until [ -e released ]; do sleep 0.1; done")), say("Done."))
	run := w.ended(w.send(w.open(record.ModeAsk), quiet, say("Spawned.")), record.Completed)
	request := w.approvalOf("touch began")
	child := w.asker(request, run.ID)
	w.reeve("approve", request.ID)
	w.await("the command", patience, func() bool { return exists(w.file("began")) })

	// From here on, Reeve has nothing to send but probes. One may cross the
	// reply to the last, so it takes a third to show that a reply was acted on.
	before := len(w.read(w.path("traffic")))
	w.await("three probes to be answered", patience, func() bool { return strings.Count(w.read(w.path("traffic"))[before:], "><") >= 3 })
	child = get[record.Subagent](w, "subagents/"+child.ID)
	if child.IsClosed() {
		w.t.Fatalf("the working subagent was ended: %s", toJSON(child))
	}

	w.write(w.file("released"), "")
	w.subagentEnded(child.ID, record.Completed, record.CauseStale)
	return run
}
