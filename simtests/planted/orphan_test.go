//go:build planted

package planted

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

func TestMain(m *testing.M) {
	stub.Init()
	m.Run()
}

func TestTheAuditorCountsLogsAndEndsAnOrphan(t *testing.T) {
	leak := slices.IndexFunc(bugs, func(b bug) bool { return b.name == "nothing is withdrawn when a session exits" })
	sources := overlay{}
	sources.add(t, bugs[leak])
	sources.add(t, unasserted)
	rig.Binary = sources.build(t, "build", "../../cmd/reeve")
	d := rig.Start(t)
	doomed, healthy := d.Thread(), d.Thread()
	d.Prompt(doomed, "ask ls")
	d.Prompt(healthy, "ask ls")
	orphan, bystander := d.Asked(doomed), d.Asked(healthy)
	d.Check(syscall.Kill(rig.Must(d.Tree(d.Context(), doomed)).Sessions[0].PID, syscall.SIGKILL))

	if ended := rig.Must(d.Wait(d.Context(), orphan.ID)).Head(); ended.Status != record.Withdrawn || ended.Cause != record.CauseActorFailed {
		t.Errorf("the orphan is %+v", ended)
	}
	d.AwaitMetric(`reeve_requests_stuck_total{reason="orphaned"}`, 1)
	d.AwaitMetric(`reeve_requests_stuck_current{reason="orphaned"}`, 0)
	if log := d.Log(); !strings.Contains(log, `msg="a request is orphaned" request=`+orphan.ID) {
		t.Errorf("the log is:\n%s", log)
	}
	rig.Must(d.Answer(d.Context(), bystander.ID, record.Verdict{Decision: record.Allow}))
	if run := d.Finish(doomed, "say again"); run.Result != "again" {
		t.Errorf("the next run is %+v", run)
	}
}
