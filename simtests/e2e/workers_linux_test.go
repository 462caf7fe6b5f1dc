package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func on(worker string, labels ...string) record.Placement {
	return record.Placement{Worker: worker, Labels: labels}
}

func TestWithoutItsTableNothingListensForWorkers(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	expectRefusal(t, errorOf(d.AddWorker(d.Context(), "far")), record.Unsupported, "[workers]")
	expectRefusal(t, errorOf(d.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home, Placement: on("auto")})), record.Invalid, "no worker")
	if keys := rig.Must(filepath.Glob(filepath.Join(d.Data, "workers*"))); len(keys) > 0 {
		t.Errorf("it has made %v", keys)
	}
}

func TestAWorkersTurnOutlastsARestartOfEitherSide(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t, `interrupt_grace = "30s"`)
	w, ctx := d.StartWorker("far"), d.Context()
	asking, stopped, whole := w.Thread(), w.Thread(), w.Thread()
	run := d.Prompt(asking, "until away; stream 3000 100; ask ls; say over")
	cut := d.Prompt(stopped, "ask first; hang")
	d.Prompt(whole, "escape; ask second")
	d.Pending("", 2)

	w.Signal(syscall.SIGTERM)
	w.AwaitStatus(record.Away)
	create(w.Daemon, "away")
	rig.Must(d.Stop(ctx, cut))
	rig.Must(d.Stop(ctx, whole))
	d.Signal(os.Kill)
	d.Serve()
	for _, id := range []string{stopped, whole} {
		if got := threadNow(d, id); got.Status != record.Stopping || !got.WorkerAway {
			t.Errorf("a Stop that has not arrived leaves %+v", got)
		}
	}
	w.Join = "" // it remembers
	w.Serve()
	request := d.Asked(asking)
	says(d, "restart", 0)
	w.AwaitStatus(record.Ready)
	w.Signal(os.Kill)
	w.AwaitStatus(record.Away)
	if got := rig.Must(d.Answer(ctx, request.ID, record.Verdict{Decision: record.Allow})); *got.Delivered {
		t.Error("an answer was delivered to a worker that is away")
	}
	w.Serve()
	if got := ended(d, run); got.Status != record.Completed {
		t.Errorf("the run is %+v", got)
	}
	if got := threadsText(d, asking); !strings.HasPrefix(got, streamed(3000, 100)) || strings.Count(got, "allow") != 1 {
		t.Errorf("it said %d bytes, ending %q", len(got), got[max(len(got)-100, 0):])
	}
	d.Await("both Stops to arrive", func() bool {
		return threadNow(d, stopped).Status == record.Idle && threadNow(d, whole).Status == record.Idle
	})
	if got := d.Finish(stopped, "say again"); got.Session != ended(d, cut).Session {
		t.Errorf("the session did not outlast its Stop: %+v", got)
	}
	checkStore(d)
	w.AwaitNoProcesses()
}

func threadsText(d *rig.Daemon, thread string) string {
	var text strings.Builder
	for item, err := range d.Items(d.Context(), thread, client.OldestFirst) {
		d.Check(err)
		if item.Kind == record.ItemMessage {
			content := rig.Must(d.Content(d.Context(), item.ID))
			rig.Must(io.Copy(&text, content))
			d.Check(content.Close())
		}
	}
	return text.String()
}

// A worker that is paused breaks no link, so its shims have to find out by themselves.
func TestAWorkerThatStaysAwayHasEndedItsAgentsBeforeItIsGivenUp(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t, `detach_grace = "500ms"`)
	ctx, parent := d.Context(), d.Thread()
	workers := map[*rig.Worker]record.Task{d.StartWorker("killed"): {}, d.StartWorker("paused"): {}}
	for w := range workers {
		workers[w] = rig.Must(d.Delegate(ctx, parent, record.Delegate{Task: "escape; ask ls", Title: "far off", Cwd: w.Home, Placement: on(w.Name)}))
	}
	requests := d.Pending(parent, 2)
	for w := range workers {
		if w.Name == "killed" {
			w.Signal(os.Kill)
		} else {
			d.Check(w.Process().Signal(syscall.SIGSTOP))
		}
	}
	for w, task := range workers {
		got := rig.Must(d.Wait(ctx, task.ID)).(record.Task)
		if left := w.Processes(); got.Cause != record.CauseWorkerLost || len(left) > 0 {
			t.Errorf("%s: the task is %+v, and these are left: %v", w.Name, got, left)
		}
		d.Await("its parent to be woken", func() bool { return rig.Must(d.Get(ctx, task.ID)).(record.Task).Delivery == record.Delivered })
	}
	for _, r := range requests {
		if got := rig.Must(d.Get(ctx, r.ID)).Head(); got.Status != record.Withdrawn || got.Cause != record.CauseWorkerLost {
			t.Errorf("the request is %+v", got)
		}
	}
	d.AwaitMetric("reeve_sessions_worker_lost_total", 2)
	d.AwaitMetric(`reeve_worker_up{worker="paused"}`, 0)
	for w, task := range workers {
		if run := d.Prompt(task.ChildThread, "say back"); w.Name == "paused" {
			d.Check(w.Process().Signal(syscall.SIGCONT))
			if got := ended(d, run); got.Result != "back" {
				t.Errorf("the run that waited is %+v", got)
			}
		}
	}
	d.AwaitMetric("reeve_leases_expired_total", 1)
}

func TestWorkIsPlacedByWhatEachWorkerOffers(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	small := d.StartWorker("small", "max_sessions = 1", "[worker]", `labels = ["gpu"]`, `max_mode = "ask"`)
	d.StartWorker("big", "max_sessions = 3")
	ctx := d.Context()
	place := func(create record.CreateThread) (record.Thread, error) {
		create.Cwd = cmp.Or(create.Cwd, d.Home)
		return d.CreateThread(ctx, create)
	}
	placed := map[string]int{}
	for range 4 {
		placed[rig.Must(place(record.CreateThread{Placement: on("auto")})).Worker]++
	}
	if placed["small"] != 1 || placed["big"] != 3 {
		t.Errorf("four at once went to %v", placed)
	}
	for words, create := range map[string]record.CreateThread{
		"no worker \"none\"":      {Placement: on("none")},
		"big lacks the label":     {Placement: on("big", "gpu")},
		"small lacks the label x": {Placement: on("auto", "gpu", "x")},
		"no mode wider than ask":  {Placement: on("small"), Mode: record.ModeFull},
		"big has no codex":        {Placement: on("auto"), Provider: "codex"},
		"has no provider":         {Placement: on("big"), Provider: "nobody"},
		"on worker big, the dir":  {Placement: on("big"), Cwd: "~/none"},
	} {
		if _, err := place(create); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}

	parent := rig.Must(place(record.CreateThread{Mode: record.ModeFull})).ID
	task := rig.Must(d.Delegate(ctx, parent, record.Delegate{Task: "ask ls", Placement: on("", "gpu")}))
	request := d.Asked(task.ChildThread) // since its mode is capped
	expectRefusal(t, errorOf(d.Delegate(ctx, parent, record.Delegate{Task: "say", Placement: on("small")})), record.LimitReached, "of worker small")
	expectRefusal(t, errorOf(d.Delegate(ctx, parent, record.Delegate{Task: "say", Placement: on("auto", "gpu")})), record.LimitReached, "every worker")
	queued := d.Prompt(small.Thread(), "call delegate_task "+`{"task":"say","worker":"local"}`)
	rig.Must(d.DrainWorker(ctx, "small", true))
	expectRefusal(t, errorOf(place(record.CreateThread{Placement: on("small")})), record.Unavailable, "draining")
	rig.Must(d.Answer(ctx, request.ID, record.Verdict{Decision: record.Allow}))
	d.Await("the worker to be drained", func() bool { return small.Record().Sessions == 0 })
	small.AwaitNoProcesses()
	expectStatus(d, queued, record.Queued)
	rig.Must(d.DrainWorker(ctx, "small", false))
	if got := ended(d, queued); !strings.Contains(got.Result, "cannot give work to the daemon's own machine") {
		t.Errorf("the run is %+v", got)
	}
}

func TestAJoinStringLetsOneMachineInUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	w, ctx := d.StartWorker("far"), d.Context()
	expectRefusal(t, errorOf(d.AddWorker(ctx, "far")), record.Conflict, "already")
	expectRefusal(t, errorOf(d.AddWorker(ctx, "a.b>")), record.Invalid, "small letters")
	thread := w.Thread()
	if got := inShell(d, thread, "env; cat /proc/$PPID/cmdline"); strings.Contains(got, "reeve-worker:") {
		t.Errorf("an agent was given the join string: %s", got)
	}
	run, behind := d.Prompt(thread, "escape; ask ls"), d.Prompt(thread, "say later")
	d.Asked(thread)

	twin, join := d.NewWorker("twin"), rig.Must(url.Parse(w.Join))
	secret, _ := join.User.Password()
	for wrong, words := range map[string]string{
		strings.Replace(twin.Join, "twin", "far", 1): "removed",
		strings.Replace(w.Join, secret, "X", 1):      "removed",
		w.Join[:len(w.Join)-2]:                       "cut short",
	} {
		twin.Join = wrong
		twin.Launch()
		if status := twin.Exited(); status != 1 || !strings.Contains(twin.Log(), words) || strings.Contains(twin.Log(), secret) {
			t.Errorf("it exited with %d: %s", status, twin.Log())
		}
	}
	for join, words := range map[string]string{w.Join[:len(w.Join)-64] + strings.Repeat("0", 64): "its key is not the one", w.Join: "another worker is connected"} {
		twin.Join = join
		twin.Launch()
		twin.Await(words, func() bool { return strings.Contains(twin.Log(), words) })
		twin.Signal(os.Kill)
	}
	w.Signal(os.Kill)
	twin.Join = w.Join
	twin.Launch()
	d.Await("another machine to be kept out", func() bool { return strings.Contains(w.Record().Refused, "may still be running") })
	twin.Signal(os.Kill)

	// It finds out as it next dials.
	d.Check(d.RemoveWorker(ctx, "far"))
	if got, held := ended(d, run), rig.Must(d.Get(ctx, behind)).(record.Run); got.Cause != record.CauseWorkerLost || held.HeldBy != record.CauseWorkerLost {
		t.Errorf("the runs are %+v and %+v", got, held)
	}
	expectRefusal(t, errorOf(d.Send(ctx, thread, record.Send{Prompt: "say"})), record.Unsupported, "has been removed")
	w.Launch()
	if status, left := w.Exited(), w.Processes(); status != 1 || len(left) > 0 {
		t.Errorf("it exited with %d, and left %v", status, left)
	}
	w.Join = rig.Must(d.AddWorker(ctx, "far")).Join
	w.Serve()
	rig.Must(d.Resume(ctx, thread))
	if got := ended(d, behind); got.Result != "later" {
		t.Errorf("the held run is %+v", got)
	}
	if status, left := w.Signal(os.Interrupt), w.Processes(); status != 0 || len(left) > 0 {
		t.Errorf("Ctrl-C gave %d, and left %v", status, left)
	}
}

func TestAShutdownEndsAgentsOnWorkersWithNoDaemonToo(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t)
	w := d.StartWorker("far")
	d.Prompt(w.Thread(), "escape; ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	says(d, "shutdown", 0, "ended 1 session")
	w.AwaitNoProcesses()
}

func TestRulesSandboxesAttachmentsAndBudgetsHoldOnAWorker(t *testing.T) {
	t.Parallel()
	d := rig.StartWithWorkers(t, "[[project]]", `path = "~/project"`, `setup = "echo ready > .made"`)
	p, w, ctx := newProject(d, "echo .made > .gitignore; mkdir src; echo a > src/a"), d.StartWorker("far"), d.Context()
	rig.Must(d.AddRule(ctx, record.Rule{Effect: record.Deny, Command: "rm *", Cwd: p.dir}))
	thread := rig.Must(d.CreateThread(ctx, record.CreateThread{
		Cwd: filepath.Join(p.dir, "src"), Isolation: record.IsolationWorktree, Placement: on("far"), Mode: record.ModeAuto, Budget: record.Budget{MaxTokens: 100},
	}))
	expectInShell(d, thread.ID, true, "grep ready ../.made", "echo b > b && git add b && git commit -qm b", "git log -1 --format=%ae | grep a@example.com")
	expectInShell(d, thread.ID, false, "cat "+filepath.Join(w.Data, "as-worker", "join"), "cat "+filepath.Join(w.Data, "config.toml"), "ls "+filepath.Join(w.Data, "as-worker", "contact"))
	if got := d.Finish(thread.ID, "ask rm a"); lastRequest(d, thread.ID).AnsweredBy != record.ByRule {
		t.Errorf("a rule for the repository did not decide: %+v", got)
	}
	if got := threadNow(d, thread.ID); got.Repository != p.dir || !strings.HasPrefix(got.Cwd, w.Data) || !strings.HasSuffix(got.Cwd, "/src") {
		t.Errorf("the thread is %+v", got)
	}
	png := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 2<<20)...)
	run := rig.Must(d.Send(ctx, thread.ID, record.Send{Prompt: "attached; tokens 100 1", Attachments: []record.File{{Attachment: record.Attachment{Name: "a.png"}, Data: png}}}))
	if got := ended(d, run.ID); !strings.Contains(got.Result, fmt.Sprint(len(png))) {
		t.Errorf("the run is %+v", got)
	}
	expectRefusal(t, errorOf(d.Send(ctx, thread.ID, record.Send{Prompt: "say"})), record.LimitReached, "budget")
	w.AwaitNoProcesses()
}
