//go:build live && linux

package operations

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var soakLength = flag.Duration("soak", 15*time.Second, "how long each soak's chaos lasts")

const soakThreads = 50

func TestSoakWithDaemonKills(t *testing.T) {
	s := newSoak(t, noGrace)
	s.killsDaemon = true
	s.run()
	s.expectNothingLost()
}

func TestSoakWithAdoptions(t *testing.T) {
	s := newSoak(t)
	s.killsDaemon = true
	s.adopts = true
	s.run()
	for _, run := range readHistory(s.Daemon).Runs {
		if run.Cause == record.CauseDaemonRestart {
			t.Errorf("%+v was cut by a kill", run)
		}
	}
	s.expectNothingLost()
}

func TestSoakForLeaks(t *testing.T) {
	s := newSoak(t)
	// Once over every route, so that what is made at its first use is in the starting level.
	s.openSessions()
	s.Prompt(s.threads[0], delegation(s.task()))
	s.quieten()
	start := restingLevels(s.Daemon)
	s.run()
	expectReturnTo(s.Daemon, start)
	s.expectNothingLost()
}

type soak struct {
	*rig.Daemon
	client      *client.Client // unlike the rig's, it is not replaced at a restart
	threads     []string
	killsDaemon bool
	adopts      bool // agents outlast those kills

	told         *journal
	met          sync.Map // the hazards that have come about
	stopped      sync.Map // the runs and tasks for which a Stop has been sent
	acts, serial atomic.Int64
	kills        int
}

func newSoak(t *testing.T, limits ...string) *soak {
	d := newDaemon(t, append(limits, `interrupt_grace = "1s"`, `change_log_retention = "1m"`, "max_sessions = 80")...)
	d.Serve()
	s := &soak{Daemon: d, client: client.New(d.URL, d.Token), told: newJournal(t)}
	for range soakThreads {
		s.threads = append(s.threads, d.Thread())
	}
	return s
}

// openSessions leaves each thread with a session that waits for an answer.
func (s *soak) openSessions() {
	for _, thread := range s.threads {
		s.Prompt(thread, fmt.Sprintf("ask ls; say run %d", s.serial.Add(1)))
	}
	s.Pending("", soakThreads)
}

// run is the chaos, and then the calm. The chaos goes on past its length until it has met every hazard.
func (s *soak) run() {
	s.openSessions()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	stop := func() {
		cancel()
		running.Wait()
		s.client.Close()
	}
	defer stop()
	running.Go(func() { s.follow(ctx) })
	for _, thread := range s.threads {
		running.Go(func() { s.keepActing(ctx, thread) })
	}
	for end := time.Now().Add(*soakLength); time.Now().Before(end) || len(s.unmet()) > 0; {
		if s.T.Failed() || time.Since(end) > rig.Patience {
			s.T.Fatalf("the soak has ended early, and has not met: %v", s.unmet())
		}
		time.Sleep(min(below(maxLife), max(time.Until(end), time.Second)))
		s.expectSmallStore()
		if s.killsDaemon {
			s.killDaemon()
		}
	}
	stop()
	s.quieten()
}

func (s *soak) keepActing(ctx context.Context, thread string) {
	for pause(ctx, below(maxPause)) {
		switch err := s.act(ctx, thread); {
		case err == nil, ctx.Err() != nil, s.isOutage(err), errors.Is(err, record.RequestClosed), errors.Is(err, record.LimitReached):
		default:
			s.T.Errorf("on %s: %v", thread, err)
		}
	}
}

func (s *soak) follow(ctx context.Context) {
	for event, err := range s.client.Follow(ctx, "", "") {
		if err != nil && !s.isOutage(err) {
			s.T.Errorf("following the stream: %v", err)
		}
		for r := range event.Change.All() {
			s.told.note(r)
			s.met.Store(hazardOf(r), true)
		}
	}
}

func hazardOf(r record.Record) string {
	switch r := r.(type) {
	case record.Request:
		return fmt.Sprintf("request %s%s", r.Decision, r.Cause)
	case record.Task:
		return fmt.Sprintf("task %s%s", r.Delivery, map[bool]string{true: " within a task"}[r.ParentTask != ""])
	case record.Run:
		return fmt.Sprintf("%s run %s", r.Origin, r.Status)
	case record.Session:
		if r.Detached {
			return "session detached"
		}
	}
	return ""
}

func (s *soak) unmet() []string {
	hazards := []string{
		"request allow", "request deny", "request stopped", "request turn_ended", "request provider_exited",
		"task delivered", "task dropped", "task delivered within a task", "wake run completed", "user run failed",
	}
	if s.adopts {
		hazards = append(hazards, "session detached")
	} else if s.killsDaemon {
		hazards = append(hazards, "request daemon_restart", "wake run interrupted")
	}
	return slices.DeleteFunc(hazards, func(hazard string) bool {
		_, met := s.met.Load(hazard)
		return met
	})
}

func (s *soak) pending() []record.Request {
	return rig.Must(client.Collect(s.Requests(s.Context(), client.RequestFilter{Status: record.Pending})))
}

// quieten only answers, and resumes held prompts, until all work has ended by itself: a Stop would hide what is stuck. Then it closes the idle sessions.
func (s *soak) quieten() {
	for _, thread := range s.threads {
		// A result whose wake could not start waits for the next run.
		s.Prompt(thread, fmt.Sprintf("say run %d", s.serial.Add(1)))
	}
	ctx, view, quiet := s.Context(), client.View{}, false
	for event, err := range s.Follow(ctx, "", "") {
		s.Check(err)
		for _, id := range liveIDs(event.Change.Requests) {
			if err := s.acknowledged(s.Answer(ctx, id, record.Verdict{Decision: record.Deny})); !errors.Is(err, record.RequestClosed) {
				s.Check(err)
			}
		}
		for _, run := range event.Change.Runs {
			if run.Status == record.Queued && run.HeldBy != "" {
				rig.Must(s.Resume(ctx, run.Thread))
			}
		}
		view.Apply(event)
		quiet = len(unfinished(view.State())) == 0
		if quiet {
			break
		}
	}
	if !quiet {
		s.T.Fatalf("these never ended: %v", unfinished(view.State()))
	}
	for _, session := range view.State().Sessions {
		rig.Must(s.Stop(ctx, session.Thread))
	}
	s.AwaitNoProcesses()
}

func unfinished(state record.State) []string {
	return slices.Concat(liveIDs(state.Runs), liveIDs(state.Tasks), liveIDs(state.Requests))
}

func (s *soak) expectNothingLost() {
	records := s.told.expectKept(s.Daemon)
	history := readHistory(s.Daemon)
	if left := unfinished(history); len(left) > 0 {
		s.T.Errorf("these are left: %v", left)
	}
	expectEachOnce(s.T, history, s.wasToldToStop)
	expectMetricsAtRest(s.Daemon)
	size := s.expectSmallStore()
	if status := s.Signal(syscall.SIGTERM); status != 0 || len(s.Processes()) > 0 {
		s.T.Errorf("the daemon exited with %d, leaving %v", status, s.Processes())
	}
	expectNoErrorLogged(s.Daemon)
	expectSoundStore(s.Daemon)
	s.T.Logf("%d acts and %d daemon kills: %d acknowledged records kept; %d runs, %d tasks and %d requests; a store of %d MiB",
		s.acts.Load(), s.kills, records, len(history.Runs), len(history.Tasks), len(history.Requests), size>>20)
}
