package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestARestartLoadsTheConfigAndCutsNoTurnEvenWithNoGrace(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `detach_grace = "0s"`)
	thread := d.Thread()
	run := d.Prompt(thread, "spawn outer; spawn inner; touch done")
	request := d.Asked(thread)
	config := filepath.Join(d.Data, "config.toml")
	sound := string(rig.Must(os.ReadFile(config)))
	write := func(text string) { d.Check(os.WriteFile(config, []byte(text), 0o600)) } //nolint:gosec // the test's own file

	write(sound + "max_sesions = 3\n")
	says(d, "restart", 1, "goes on as it was", "max_sesions")
	says(d, "restart --json", 1, "max_sesions")
	write(sound)
	says(d, "restart", 0, d.URL, "1 session")
	write(strings.Replace(sound, `"0s"`, `"1h"`, 1))
	says(d, "restart", 0)
	says(d, "status", 0, "pid "+strconv.Itoa(d.Process().Pid), "agents work on for 60m")

	rig.Must(d.Answer(d.Context(), request.ID, allow))
	if got := ended(d, run); got.Status != record.Completed || !exists(d, "done") {
		t.Errorf("the run is %+v", got)
	}
}

func TestARestartTakesTheProgramThatIsOnDiskOrRefusesIt(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	program := filepath.Join(d.Home, "reeve")
	install := func(content []byte) {
		// A fork elsewhere must not hold the file open for writing as it is run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		d.Check(os.WriteFile(program+".new", content, 0o700)) //nolint:gosec // it is a program
		d.Check(os.Rename(program+".new", program))
	}
	sound := rig.Must(os.ReadFile(rig.Binary))
	install(sound)
	d.Binary = program
	d.Serve()
	d.Binary = rig.Binary
	run := d.Prompt(d.Thread(), "ask ls")
	request := d.Asked("")

	for _, bad := range [][]byte{nil, sound[:len(sound)/20], []byte("#!/bin/sh\n"), []byte("#!/bin/sh\nexit 3\n")} {
		install(bad)
		says(d, "restart", 1, "goes on as it was", program)
	}
	d.Check(os.Remove(program))
	says(d, "restart", 1, "no such file")
	if got := d.Finish(d.Thread(), "say launched"); got.Result != "launched" {
		t.Errorf("with no program on disk, a run is %+v", got)
	}

	install(sound)
	says(d, "restart", 0)
	running := rig.Must(os.Stat("/proc/" + strconv.Itoa(d.Process().Pid) + "/exe"))
	if !os.SameFile(running, rig.Must(os.Stat(program))) {
		t.Error("the daemon is not the program that is on disk")
	}
	rig.Must(d.Answer(d.Context(), request.ID, allow))
	if got := ended(d, run); got.Status != record.Completed {
		t.Errorf("the run is %+v", got)
	}
}

func TestTenThatRaceStartOneDaemon(t *testing.T) {
	t.Parallel()
	const racers = 10
	d := rig.New(t)
	var (
		racing  sync.WaitGroup
		outputs [racers][]byte
		errs    [racers]error
	)
	for i := range racers {
		racing.Go(func() { outputs[i], errs[i] = d.Command("run", "--detach", "say hello").CombinedOutput() })
	}
	racing.Wait()
	started := 0
	for i, output := range outputs {
		if errs[i] != nil {
			t.Errorf("%v: %s", errs[i], output)
		}
		started += strings.Count(string(output), "Started a daemon")
	}
	d.Client = rig.Must(client.Find(d.Data))
	defer d.Close()
	if threads := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))); started != 1 || len(threads) != racers {
		t.Errorf("%d started a daemon, which has %d threads", started, len(threads))
	}
}

func TestAHangUpSparesTheDaemon(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Check(d.Process().Signal(syscall.SIGHUP))
	if got := d.Finish(d.Thread(), "say still here"); got.Status != record.Completed || d.Signal(syscall.SIGTERM) != 0 {
		t.Errorf("the run is %+v", got)
	}
}

func TestADrainCanBeCalledOffOrRunOutOfTime(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	run := d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	var draining sync.WaitGroup
	defer draining.Wait()
	draining.Go(func() {
		if output, err := d.Command("shutdown", "--drain", "--timeout", "1h").CombinedOutput(); err == nil || !strings.Contains(string(output), "called off") {
			t.Errorf("the drain ended with %v: %s", err, output)
		}
	})
	d.Await("the drain", func() bool { return rig.Must(d.Status(d.Context())).Draining })
	says(d, "status", 0, "it is draining, and ends what is left in")
	says(d, "restart", 1, "shutting down")
	says(d, "shutdown --cancel", 0)
	draining.Wait()
	if got := d.Finish(d.Thread(), "say new work"); got.Status != record.Completed {
		t.Errorf("after it, a run is %+v", got)
	}

	says(d, "shutdown --drain --timeout 1s", 0, "has stopped")
	d.Exited()
	d.Serve()
	if got := ended(d, run); got.Cause != record.CauseDaemonShutdown {
		t.Errorf("the run is %+v", got)
	}
}

func TestADrainFailsIfItsDaemonDies(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Prompt(d.Thread(), "ask ls")
	d.Asked("")
	drain := onTerminal(d, "shutdown", "--drain")
	drain.shows("Waiting for running work")
	d.Signal(os.Kill)
	drain.shows("died before it had ended its agents")
	drain.exits(1)
}

func TestCommandsThatCrossRestartsEachTakeEffectOnce(t *testing.T) {
	t.Parallel()
	const restarts = 10
	d := rig.Start(t)
	local := rig.Must(client.Find(d.Data))
	defer local.Close()
	var (
		restarting sync.WaitGroup
		over       atomic.Bool
	)
	defer restarting.Wait()
	for range 2 {
		restarting.Go(func() {
			defer over.Store(true)
			for range restarts {
				if output, err := d.Command("restart").CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, output)
				}
			}
		})
	}
	made := 0
	for ; !over.Load(); made++ {
		if _, err := local.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home}); err != nil {
			t.Fatal(err)
		}
	}
	restarting.Wait()
	if threads := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))); len(threads) != made {
		t.Errorf("%d were made, and there are %d", made, len(threads))
	}
}
