package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestNothingOutlivesItsOwner(t *testing.T) {
	restart := func(signal os.Signal) func(*rig.Daemon, record.Request) {
		return func(d *rig.Daemon, _ record.Request) {
			if status := d.Signal(signal); signal != os.Kill && (status != 0 || len(d.Processes()) > 0) {
				d.T.Errorf("the daemon exited with %d, leaving %v", status, d.Processes())
			}
			d.AwaitNoProcesses()
			d.Serve()
		}
	}
	for name, c := range map[string]struct {
		end   func(*rig.Daemon, record.Request)
		cause record.Cause
	}{
		"the run is stopped and ignores it":    {func(d *rig.Daemon, r record.Request) { rig.Must(d.Stop(d.Context(), r.Owner)) }, record.CauseStopped},
		"the thread is stopped":                {func(d *rig.Daemon, r record.Request) { rig.Must(d.Stop(d.Context(), r.Thread)) }, record.CauseStopped},
		"the daemon is terminated":             {restart(syscall.SIGTERM), record.CauseDaemonShutdown},
		"the daemon is killed, and stays away": {restart(os.Kill), record.CauseDaemonRestart},
		"the provider is killed": {func(d *rig.Daemon, r record.Request) {
			d.Check(rig.Must(os.FindProcess(rig.Must(d.Tree(d.Context(), r.Thread)).Sessions[0].PID)).Kill())
		}, record.CauseProviderExited},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := rig.Start(t, `interrupt_grace = "200ms"`, `detach_grace = "100ms"`)
			thread := d.Thread()
			d.Prompt(thread, "deaf; escape; touch never; hang")
			request := d.Asked(thread)
			d.Await("a shim, a provider and its escaped child", func() bool { return len(d.Processes()) == 3 })

			c.end(d, request)
			if got := rig.Must(d.Wait(d.Context(), request.ID)).Head(); got.Status != record.Withdrawn || got.Cause != c.cause {
				t.Errorf("the request is %s (%s)", got.Status, got.Cause)
			}
			_, err := d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow})
			if problem, _ := errors.AsType[*record.Problem](err); !errors.Is(err, record.RequestClosed) || problem.Request.Cause != c.cause {
				t.Errorf("a late answer gave %v", err)
			}
			d.AwaitNoProcesses()
			if _, err := os.Stat(filepath.Join(d.Home, "never")); err == nil {
				t.Error("the command ran")
			}
			if run := d.Finish(thread, "say again"); run.Result != "again" {
				t.Errorf("the next run is %+v", run)
			}
		})
	}
}

func TestAProviderGetsNoneOfReevesVariablesAndItsStderrExplainsAFailedStart(t *testing.T) {
	t.Parallel()
	d := rig.New(t, "[providers.odd]", `protocol = "acp"`, `env = { GREETING = "hello" }`,
		`command = ["sh", "-c", "echo $GREETING, data=$REEVE_DATA. >&2; exit 7"]`)
	d.Serve()
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "odd", Cwd: d.Home}))
	run := d.Finish(thread.ID, "anything")
	if run.Status != record.Failed || run.Cause != record.CauseStartFailed || run.Error != "odd exited with status 7\nhello, data=." {
		t.Errorf("got %+v", run)
	}
}
