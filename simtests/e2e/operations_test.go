//go:build unix

package e2e

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func stuck(series, reason string) string {
	return "reeve_requests_stuck_" + series + `{reason="` + reason + `"}`
}

func TestStuckRequestsShowAndClear(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, `stuck_after = "50ms"`, `interrupt_grace = "200ms"`)
	thread := d.Thread()
	d.Prompt(thread, "many 2000; hang")
	d.AwaitMetric(stuck("current", "unsent"), 2000)
	requests := d.Pending(thread, 2000)
	d.AwaitMetric(stuck("current", "unsent"), 0)
	d.AwaitMetric(stuck("current", "unanswered"), 2000)

	// The answers fill the pipe of a provider that has stopped reading.
	pid := rig.Must(d.Tree(d.Context(), thread)).Sessions[0].PID
	d.Check(syscall.Kill(pid, syscall.SIGSTOP))
	for _, r := range requests[:1000] {
		rig.Must(d.Answer(d.Context(), r.ID, record.Verdict{Decision: record.Deny}))
	}
	d.Await("an undelivered answer", func() bool { return d.Metric(stuck("current", "undelivered")) > 0 })
	rig.Must(d.Stop(d.Context(), requests[0].Owner))
	if _, err := d.Answer(d.Context(), requests[1000].ID, record.Verdict{Decision: record.Deny}); !errors.Is(err, record.RequestClosed) {
		t.Errorf("a late answer gave %v", err)
	}
	for sample, want := range map[string]float64{
		"reeve_sessions_killed_total": 1, "reeve_late_answers_total": 1, "reeve_request_wait_seconds_count": 2000, "reeve_stream_clients": 0,
		`reeve_requests_closed_total{cause="",status="answered"}`:         1000,
		`reeve_requests_closed_total{cause="stopped",status="withdrawn"}`: 1000,
		`reeve_requests_pending{kind="command",provider="stub"}`:          0,
		`reeve_actors{kind="thread"}`:                                     0,
		`reeve_actors{kind="ledger"}`:                                     1,
		stuck("current", "unanswered"):                                    0, stuck("current", "undelivered"): 0, stuck("total", "unanswered"): 2000, stuck("total", "orphaned"): 0,
	} {
		d.AwaitMetric(sample, want)
	}
}

func TestASecondSignalHurriesAShutdown(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	config := filepath.Join(d.Data, "config.toml")
	d.Check(os.WriteFile(config, []byte(strings.Replace(string(rig.Must(os.ReadFile(config))), "200ms", "1h", 1)), 0o600)) //nolint:gosec // the test's own file
	d.Serve()
	run := d.Prompt(d.Thread(), "escape; ask a-secret-prompt")
	d.Asked("")
	d.Check(d.Process().Signal(syscall.SIGTERM))
	d.Await("only the shim and the escaped process", func() bool { return len(d.Processes()) == 2 })
	if status := d.Signal(syscall.SIGTERM); status != 0 || len(d.Processes()) > 0 {
		t.Errorf("the daemon exited with %d, leaving %v", status, d.Processes())
	}
	log := d.Log()
	if !strings.Contains(log, "run="+run) || !strings.Contains(log, "cause=daemon_shutdown") || strings.Contains(log, "a-secret") || strings.Contains(log, d.Token) {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestADrainWaitsForRunningWork(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	running, queued := d.Prompt(thread, "ask ls"), d.Prompt(thread, "say later")
	request := d.Asked(thread)
	shutdown := d.Command("shutdown", "--drain")
	d.Check(shutdown.Start())
	d.Await("new work to be refused", func() bool {
		_, err := d.CreateThread(d.Context(), record.CreateThread{Cwd: d.Home})
		return errors.Is(err, record.Unavailable)
	})
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	d.Check(shutdown.Wait())
	if out, err := d.Command("check").CombinedOutput(); err != nil || d.Exited() != 0 {
		t.Errorf("straight after the shutdown, check says %s", out)
	}
	d.Serve()
	for _, id := range []string{running, queued} {
		if run := rig.Must(d.Wait(d.Context(), id)).Head(); run.Status != record.Completed {
			t.Errorf("got %+v", run)
		}
	}
}

func TestProfilesNeedTheToken(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	const route = "GET /v1/debug/pprof/goroutine?debug=1"
	if got := call(d, "", route, ""); got.status != http.StatusUnauthorized {
		t.Errorf("without it: %+v", got)
	}
	if got := call(d, d.Token, route, ""); !strings.Contains(got.body, "goroutine profile: total") {
		t.Errorf("with it: %+v", got)
	}
	if got := call(d, d.Token, "GET /v1/debug/pprof/profile?seconds=1", ""); !strings.HasPrefix(got.body, "\x1f\x8b") {
		t.Errorf("the CPU's profile: %+v", got)
	}
}
