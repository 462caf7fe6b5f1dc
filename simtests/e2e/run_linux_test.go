package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestRunsOwnDaemonLeavesOlderQueuesAlone(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	d.Prompt(thread, "ask first")
	first := d.Asked(thread)
	queued := d.Prompt(thread, "ask second")
	d.Check(d.Shutdown(d.Context(), true))
	rig.Must(d.Answer(d.Context(), first.ID, record.Verdict{Decision: record.Allow}))
	d.Exited()

	d.Check(d.Command("run", "say hello").Run())
	d.Check(d.Command("gc").Run())
	d.Serve()
	if request := d.Asked(thread); request.Owner != queued {
		t.Errorf("got %+v", request)
	}
}

func TestRunsOwnDaemonOutlastsWorkThatOthersGaveIt(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	first := onTerminal(d, "run", "ask first")
	first.shows("serves one", "Allow?")
	second := onTerminal(d, "run", "ask second")
	second.shows("Allow?")
	first.types("y\n")
	first.shows("completed", "serves until that is over")
	second.types("y\n")
	second.shows("completed")
	second.exits(0)
	first.exits(0)
}

func TestARunThatIsCancelledInTheQueueDoesNotHaveTheLastWord(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	var stdout strings.Builder
	run := d.Command("run", "ask something")
	run.Stdout = &stdout
	d.Check(run.Start())
	request := d.Asked("")
	rig.Must(d.Stop(d.Context(), d.Prompt(request.Thread, "say never")))
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	if err := run.Wait(); err != nil || stdout.String() != "outcome: allow\n" {
		t.Errorf("it printed %q, and ended with %v", &stdout, err)
	}
}

func TestRunDeniesThousandsOfRequests(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Check(d.Command("run", "--on-request", "deny", "many 1500; ask last").Run())
	if denied := rig.Must(client.Collect(d.Requests(d.Context(), client.RequestFilter{Status: record.Answered}))); len(denied) != 1501 {
		t.Errorf("%d were denied", len(denied))
	}
}

func TestInterruptingASendStopsOnlyItsOwnPrompt(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	status := func(id string) record.Status { return rig.Must(d.Get(d.Context(), id)).Head().Status }
	// send returns once its prompt is the thread's latest.
	send := func(script string) (run string, interrupt func()) {
		cmd := d.Command("send", thread, script)
		d.Check(cmd.Start())
		d.Await("the prompt", func() bool {
			for latest, err := range d.Runs(d.Context(), thread, client.NewestFirst) {
				d.Check(err)
				run = latest.ID
				return latest.Prompt == script
			}
			return false
		})
		return run, func() {
			d.Check(cmd.Process.Signal(os.Interrupt))
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
				t.Errorf("it ended with %v", err)
			}
		}
	}
	running, interruptRunning := send("ask first")
	d.Asked(thread)
	queued, interruptQueued := send("say never")
	behind := d.Prompt(thread, "say behind")

	interruptQueued()
	if status(running) != record.Running || status(queued) != record.Cancelled || status(behind) != record.Queued {
		t.Errorf("the runs are %s, %s and %s", status(running), status(queued), status(behind))
	}
	interruptRunning()
	if last := rig.Must(d.Wait(d.Context(), behind)).Head(); status(running) != record.Interrupted || last.Status != record.Completed {
		t.Errorf("the running one is %s, and the one behind it %s", status(running), last.Status)
	}
}
