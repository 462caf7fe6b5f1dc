package e2e

import (
	"strings"
	"syscall"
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
	d.Asked(thread)
	queued := d.Prompt(thread, "ask second")
	d.Signal(syscall.SIGTERM)

	d.Check(d.Command("run", "say hello").Run())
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
