package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

var allow = record.Verdict{Decision: record.Allow}

// shimOf returns the pid of the one shim.
func shimOf(d *rig.Daemon) int {
	for pid, command := range d.Processes() {
		if strings.HasPrefix(command, "agent-shim ") {
			return pid
		}
	}
	d.T.Fatalf("there is no shim among %v", d.Processes())
	return 0
}

func create(d *rig.Daemon, name string) {
	d.Check(os.WriteFile(filepath.Join(d.Home, name), nil, 0o600))
}

func exists(d *rig.Daemon, name string) bool {
	_, err := os.Stat(filepath.Join(d.Home, name))
	return err == nil
}

func ended(d *rig.Daemon, run string) record.Run {
	return rig.Must(d.Wait(d.Context(), run)).(record.Run)
}

// says runs a command, which must exit with this status and print all of these.
func says(d *rig.Daemon, command string, status int, wanted ...string) {
	d.T.Helper()
	cmd := d.Command(strings.Fields(command)...)
	output, _ := cmd.CombinedOutput() // the status says all
	for _, text := range wanted {
		if !strings.Contains(string(output), text) {
			d.T.Errorf("%s did not say %q:\n%s", command, text, output)
		}
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		d.T.Fatalf("%s exited with %d:\n%s", command, got, output)
	}
}

func TestATurnOutlastsAKillInADirectoryTooDeepForASocket(t *testing.T) {
	t.Parallel()
	const chunks, size = 1000, 10
	d := rig.New(t)
	deep := filepath.Join(d.Home, strings.Repeat("deep ", 40))
	d.Check(os.Rename(d.Data, deep))
	d.Data = deep
	d.Env = append(d.Env, "REEVE_DATA="+deep)
	d.Serve()
	thread := d.Thread()
	run := d.Prompt(thread, `touch first; until go; stream 1000 10; call task_list {}; touch second`)
	first := d.Asked(thread)
	session := rig.Must(d.Tree(d.Context(), thread)).Sessions[0]

	d.Signal(os.Kill)
	says(d, "status", 1, "no daemon is running", "1 session detached", session.ID)
	d.Serve()
	rig.Must(d.Answer(d.Context(), first.ID, allow))
	d.Await("the first command", func() bool { return exists(d, "first") })
	d.Signal(os.Kill)
	create(d, "go")
	d.Serve()
	rig.Must(d.Answer(d.Context(), d.Asked(thread).ID, allow))

	var want strings.Builder
	for i := range chunks {
		want.WriteString(stub.Chunk(i, size))
	}
	want.WriteString(`{"items":[]}` + "\n")
	if got := ended(d, run); got.Status != record.Completed || got.Session != session.ID || got.Result != want.String() {
		t.Errorf("the run is %+v", got)
	}
	if !exists(d, "second") || !*rig.Must(d.Get(d.Context(), first.ID)).(record.Request).Delivered {
		t.Error("an answer was lost")
	}
	d.AwaitMetric("reeve_sessions_adopted_total", 1)
	says(d, "status", 0, d.URL, "1 session, 0 detached", "agents work on for 10m")
}

func TestShutdownEndsTheAgentsOfADeadDaemon(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	run, queued := d.Prompt(thread, "escape; ask ls"), d.Prompt(thread, "say later")
	d.Asked(thread)
	d.Signal(os.Kill)
	says(d, "shutdown --drain", 1, "a drain needs one")
	says(d, "shutdown", 0, "ended 1 session")
	if left := d.Processes(); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
	d.Serve()
	if got := ended(d, run); got.Cause != record.CauseDaemonShutdown {
		t.Errorf("the run is %+v", got)
	}
	if got := rig.Must(d.Get(d.Context(), queued)).Head(); got.Status != record.Queued {
		t.Errorf("the one behind it is %+v", got)
	}
}

func TestALeaseThatRunsOutIsCounted(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `detach_grace = "50ms"`)
	run := d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	d.AwaitNoProcesses()
	d.Serve()
	d.AwaitMetric("reeve_leases_expired_total", 1)
	if got := ended(d, run); got.Cause != record.CauseDaemonRestart {
		t.Errorf("the run is %+v", got)
	}
}

func TestTheNextStartSweepsUpAfterAShimThatWasKilledToo(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	run := d.Prompt(d.Thread(), "escape; ask ls")
	d.Asked("")
	shim := shimOf(d)
	d.Signal(os.Kill)
	d.Check(syscall.Kill(shim, syscall.SIGKILL))
	d.Await("only the escaped process", func() bool { return len(d.Processes()) == 1 })
	d.Serve()
	d.AwaitNoProcesses()
	if got := ended(d, run); got.Cause != record.CauseDaemonRestart {
		t.Errorf("the run is %+v", got)
	}
}

func TestAPausedShimCannotKeepItsAgent(t *testing.T) {
	for name, end := range map[string]func(*rig.Daemon, string){
		"Stop":     func(d *rig.Daemon, thread string) { rig.Must(d.Stop(d.Context(), thread)) },
		"shutdown": func(d *rig.Daemon, _ string) { d.Signal(syscall.SIGTERM) },
		"a kill, a start and Stop": func(d *rig.Daemon, thread string) {
			d.Signal(os.Kill)
			d.Serve()
			rig.Must(d.Stop(d.Context(), thread))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := rig.Start(t)
			thread := d.Thread()
			d.Prompt(thread, "escape; ask ls")
			d.Asked(thread)
			d.Check(syscall.Kill(shimOf(d), syscall.SIGSTOP))
			end(d, thread)
			d.AwaitNoProcesses()
		})
	}
}

func TestAPausedDaemonTimesOutNothingThatEndedInTime(t *testing.T) {
	t.Parallel()
	const timeout = 3
	d := rig.Start(t)
	thread := d.Thread()
	d.Finish(thread, "say warm")
	run := rig.Must(d.Send(d.Context(), thread, record.Send{Prompt: "touch begun; until go; say done", TimeoutSeconds: timeout}))
	rig.Must(d.Answer(d.Context(), d.Asked(thread).ID, allow))
	d.Await("the turn to be under way", func() bool { return exists(d, "begun") })
	d.Check(d.Process().Signal(syscall.SIGSTOP))
	create(d, "go")
	time.Sleep((timeout + 1) * time.Second) // the pause is the input
	d.Check(d.Process().Signal(syscall.SIGCONT))
	if got := ended(d, run.ID); got.Status != record.Completed {
		t.Errorf("the run is %+v", got)
	}
}

func TestAnAgentCannotSpeakToItsShim(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	if got := d.Finish(d.Thread(), "dial data/shims/*"); !strings.Contains(got.Result, "one of the agents' own processes") {
		t.Errorf("the run is %+v", got)
	}
}

func TestAnOlderCopyOfTheStoreAdoptsNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	run := d.Prompt(thread, "touch once; touch twice")
	first := d.Asked(thread)
	d.Signal(os.Kill)
	store := filepath.Join(d.Data, "reeve.db")
	older := rig.Must(os.ReadFile(store))
	d.Serve()
	rig.Must(d.Answer(d.Context(), first.ID, allow))
	d.Await("the command", func() bool { return exists(d, "once") })
	d.Asked(thread)
	d.Signal(os.Kill)
	d.Check(os.WriteFile(store, older, 0o600)) //nolint:gosec // the test's own file

	d.Serve()
	if got := ended(d, run); got.Status != record.Interrupted || got.Cause != record.CauseDaemonRestart {
		t.Errorf("the run is %+v", got)
	}
	d.AwaitNoProcesses()
	if exists(d, "twice") {
		t.Error("a command ran that nobody had allowed")
	}
}

func TestShutdownWithNoDaemonApprovesAndStartsNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	var threads []string
	for _, script := range []string{"touch approved", `call delegate_task {"task": "sh touch launched"}`, "stream 20000 100; say last"} {
		thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home, Mode: record.ModeFull})).ID
		d.Prompt(thread, "sh touch began-"+thread+"; until go; sh touch went-"+thread+"; "+script)
		d.Await("the turn", func() bool { return exists(d, "began-"+thread) })
		threads = append(threads, thread)
	}
	d.Signal(os.Kill)
	create(d, "go")
	for _, thread := range threads {
		d.Await("the agent to go on", func() bool { return exists(d, "went-"+thread) })
	}
	says(d, "shutdown", 0, "ended 3 sessions")
	d.Serve()
	if all := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))); len(all) != len(threads) || exists(d, "approved") || exists(d, "launched") {
		t.Errorf("the command has run: %t; the threads are %+v", exists(d, "approved"), all)
	}
}

func TestAgentsAreFoundAfterTheirDirectoryHasMoved(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Prompt(d.Thread(), "escape; ask ls")
	d.Asked("")
	d.Signal(os.Kill)
	d.Check(syscall.Kill(shimOf(d), syscall.SIGSTOP))
	d.Check(os.Rename(d.Data, filepath.Join(d.Home, "moved")))
	says(d, "shutdown --data moved", 0, "ended 1 session")
	if left := d.Processes(); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
}
