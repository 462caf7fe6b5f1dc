//go:build live && linux

package operations

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// workerMachine is a machine that a daemon has added as big, and whose unit is the worker's.
type workerMachine struct {
	*machine
	daemon *rig.Daemon
	join   string
}

func newWorkerMachine(t *testing.T) workerMachine {
	m := newMachine(t)
	m.unitFile = filepath.Join(filepath.Dir(m.unitFile), "reeve-worker.service")
	d := rig.StartWithWorkers(t)
	join := rig.Must(d.AddWorker(d.Context(), "big")).Join
	m.Check(os.WriteFile(filepath.Join(m.Home, "join"), []byte(join+"\n"), 0o600))
	return workerMachine{m, d, join}
}

// start runs the unit's command, and waits until that has joined.
func (m workerMachine) start() *exec.Cmd {
	state := func() record.Worker { return rig.Must(m.daemon.Worker(m.Context(), "big")) }
	before := state().Since
	cmd := m.command("ExecStart")
	cmd.Stderr = m.T.Output()
	m.Check(cmd.Start())
	m.T.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have exited
		_ = cmd.Wait()
	})
	m.Await("the worker to join", func() bool {
		now := state()
		return now.Status == record.Ready && now.Since.After(before)
	})
	return cmd
}

func TestUnderAWorkersUnitAgentsOutlastACrashAndARestartAndARemovalIsFinal(t *testing.T) {
	m := newWorkerMachine(t)
	d := m.daemon
	m.expect(0, "installed "+m.unitFile, "service", "install", "--worker", "--join-file", "join")
	m.expectCalls("daemon-reload", "enable reeve-worker.service", "start reeve-worker.service")
	m.expectSetting("ExecStart", m.Binary, "worker", "run", "--data", m.Data, "--stay-down")
	m.expectSetting("KillMode", "process")
	m.expectSetting("Restart", "on-failure")
	if unit := string(rig.Must(os.ReadFile(m.unitFile))); strings.Contains(unit, "reeve-worker://") || strings.Contains(unit, "ExecReload") {
		t.Errorf("the unit is\n%s", unit)
	}
	m.Check(os.Remove(filepath.Join(m.Home, "join")))

	worker := m.start()
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: m.Home, Placement: record.Placement{Worker: "big"}}))
	run := d.Prompt(thread.ID, "ask ls")
	request := d.Asked("")
	for _, signal := range []os.Signal{os.Kill, syscall.SIGTERM} {
		m.Check(worker.Process.Signal(signal))
		_ = worker.Wait() // it was signalled
		worker = m.start()
	}
	m.expect(0, `"started": false`, "service", "install", "--worker", "--json")
	m.expectCalls("daemon-reload", "enable reeve-worker.service")
	m.expect(1, "would cut 1 session off", "service", "uninstall", "--worker")
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	if run := rig.Must(d.Wait(d.Context(), run)).(record.Run); run.Status != record.Completed || run.Result != "outcome: allow\n" {
		t.Errorf("the turn is %+v", run)
	}

	d.Check(d.RemoveWorker(d.Context(), "big"))
	m.Check(worker.Wait())
	m.Check(m.command("ExecStart").Run()) // as at the next login
	m.expect(1, "has removed this worker", "worker", "run")
	m.expect(0, "--worker removes that", "service", "uninstall")
	m.expectCalls()
	m.expect(0, "removed "+m.unitFile, "service", "uninstall", "--worker")
	m.expectCalls("disable --now reeve-worker.service", "daemon-reload")
	m.expectNoUnit()
}

func TestAWorkersServiceIsNotInstalledIfItCouldOnlyFail(t *testing.T) {
	m := newWorkerMachine(t)
	m.Check(os.WriteFile(filepath.Join(m.Home, "cut"), []byte(m.join[:len(m.join)-1]), 0o600))
	m.Check(os.WriteFile(filepath.Join(m.Home, "labels.toml"), []byte("[worker]\nlabels = [\"a b\"]"), 0o600))
	install := func(status int, says string, args ...string) {
		t.Helper()
		if said := m.expect(status, says, append([]string{"service", "install", "--worker"}, args...)...); strings.Contains(said, "reeve-worker://big") {
			t.Errorf("it has shown the secret: %s", said)
		}
	}
	install(1, "has no join string")
	install(1, "cut short", "--join-file", "cut")
	install(1, "a label is one word", "--join-file", "join", "--config", "labels.toml")
	install(2, "takes no argument", m.join)
	install(2, "not the join string itself", "--join-file", m.join)
	install(2, "only dials", "--listen", newAddress())
	m.expect(2, "only with --worker", "service", "install", "--join-file", "join")
	install(0, "[Service]", "--print", "--join-file", "join")
	install(1, "has no join string")
	m.expectNoUnit()
	m.expectCalls()

	m.Env = append(m.Env, "REEVE_JOIN="+m.join)
	install(0, "installed")
	m.expect(1, "worker big of the daemon at", "status")
	m.expectSystemdToAccept()
}
