//go:build live && linux

package operations

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

var survivalKills = flag.Int("kills", 60, "how many times TestTurnsSurviveDaemonKills kills the daemon")

const (
	survivalPeople = 6
	// maxTurns is how many prompts a thread is given. New threads keep launches among what a kill can hit.
	maxTurns = 4

	// The longest that a daemon serves: so as to be killed as it adopts, or as it works.
	adoptionTime = 10 * time.Millisecond
	workingTime  = 400 * time.Millisecond
	// maxGap is the longest that agents go without a daemon, and maxThought that a person leaves a request open.
	maxGap     = 40 * time.Millisecond
	maxThought = 60 * time.Millisecond
	retryPause = 10 * time.Millisecond
)

// survival is a soak in which nothing goes wrong but the daemon's death, so that every turn has only one right outcome.
type survival struct {
	*rig.Daemon
	client  *client.Client // unlike the rig's, it is not replaced at a restart
	scripts *scripts
	told    *journal

	gaps       atomic.Int64 // how many there have been
	killedAt   []time.Time
	earlyKills int // of daemons that did not yet serve
}

func TestTurnsSurviveDaemonKills(t *testing.T) {
	d := rig.New(t)
	d.URL = "http://" + newAddress()
	began := time.Now()
	d.Serve()
	s := &survival{Daemon: d, client: client.New(d.URL, d.Token), scripts: newScripts(), told: newJournal(t)}
	s.run(time.Since(began))
	s.expectEveryTurnWhole()
	s.expectNothingLeft()
}

// run is given how long a daemon has taken to start.
func (s *survival) run(startTime time.Duration) {
	ctx, cancel := context.WithCancel(context.Background())
	var (
		people sync.WaitGroup
		enough atomic.Bool
	)
	defer s.client.Close()
	defer people.Wait()
	defer cancel()
	for range survivalPeople {
		people.Go(func() {
			for !enough.Load() {
				err := s.useThread(ctx)
				if err != nil && ctx.Err() == nil {
					s.T.Error(err)
				}
				if err != nil {
					return
				}
			}
		})
	}
	s.keepKilling(startTime)
	enough.Store(true)
	s.Check(os.WriteFile(s.gapFile(s.gaps.Load()+1), nil, 0o600)) // for the turns that await another
	people.Wait()
}

// keepKilling sleeps only to aim. It leaves a daemon serving.
func (s *survival) keepKilling(startTime time.Duration) {
	for kills := 1; kills <= *survivalKills; kills++ {
		if s.T.Failed() {
			s.T.Fatalf("the soak has ended after %d kills", kills-1)
		}
		s.kill()
		began := time.Now()
		if below(3) == 0 && kills < *survivalKills {
			s.Launch()
			time.Sleep(below(startTime))
			continue
		}
		s.Serve()
		startTime = time.Since(began)
		time.Sleep(below(oneOf(adoptionTime, workingTime, workingTime)))
	}
}

// kill also lets go the turns that wait for a gap, which so speak and ask while there is no daemon.
func (s *survival) kill() {
	s.killedAt = append(s.killedAt, time.Now())
	if status := s.Signal(os.Kill); status != -1 {
		s.T.Fatalf("the daemon had exited by itself, with %d\n%s", status, s.Log())
	}
	if _, err := os.Stat(filepath.Join(s.Data, "daemon.json")); err != nil {
		s.earlyKills++
	}
	s.Check(os.WriteFile(s.gapFile(s.gaps.Add(1)), nil, 0o600))
	time.Sleep(below(maxGap))
}

func (s *survival) gapFile(gap int64) string { return filepath.Join(s.Home, fmt.Sprint("gap-", gap)) }

// useThread is one thread's life, from its creation until its family's sessions have been told to close.
func (s *survival) useThread(ctx context.Context) error {
	key := client.IdempotencyKey(s.scripts.name("thread"))
	thread, err := persist(ctx, func(ctx context.Context) (record.Thread, error) {
		return s.client.CreateThread(ctx, record.CreateThread{Provider: "stub", Cwd: s.Home}, key)
	})
	if err != nil {
		return err
	}
	for range 1 + below(maxTurns) {
		if err := s.takeTurn(ctx, thread.ID); err != nil {
			return fmt.Errorf("on %s: %w", thread.ID, err)
		}
	}
	_, err = persist(ctx, func(ctx context.Context) (record.Thread, error) { return s.client.StopAll(ctx, thread.ID) })
	return err
}

func (s *survival) takeTurn(ctx context.Context, thread string) error {
	key := client.IdempotencyKey(s.scripts.name("prompt"))
	send := record.Send{Prompt: s.scripts.prompt(s.gapFile(s.gaps.Load() + 1))}
	run, err := persist(ctx, func(ctx context.Context) (record.Run, error) { return s.client.Send(ctx, thread, send, key) })
	if err != nil {
		return err
	}
	s.told.note(run)
	left, err := persist(ctx, func(ctx context.Context) ([]string, error) { return s.answerUntilQuiet(ctx, thread) })
	if err != nil {
		return fmt.Errorf("%v never ended: %w", left, err)
	}
	run, err = persist(ctx, func(ctx context.Context) (record.Run, error) {
		now, err := s.client.Get(ctx, run.ID)
		closed, _ := now.(record.Run)
		return closed, err
	})
	if err == nil && run.Status != record.Completed {
		return fmt.Errorf("%s was cut: it is %s, with the cause %s: %s", run.ID, run.Status, run.Cause, run.Error)
	}
	return err
}

// answerUntilQuiet follows a family on one connection. If that fails, it also returns what was unfinished.
func (s *survival) answerUntilQuiet(ctx context.Context, thread string) (left []string, _ error) {
	var view client.View
	for event, err := range s.client.Follow(ctx, thread, "") {
		if err != nil {
			return left, err
		}
		view.Apply(event)
		left = unfinished(view.State())
		if len(left) == 0 {
			return nil, nil
		}
		for r := range event.Change.All() {
			s.told.note(r)
		}
		for _, request := range event.Change.Requests {
			if err := s.answer(ctx, request); err != nil {
				return left, err
			}
		}
	}
	return left, ctx.Err()
}

func (s *survival) answer(ctx context.Context, request record.Request) error {
	if request.IsClosed() || !pause(ctx, below(maxThought)) {
		return nil
	}
	answered, err := s.client.Answer(ctx, request.ID, record.Verdict{Decision: decisionFor(request.Command)})
	if errors.Is(err, record.RequestClosed) {
		return nil // the history is judged at the end
	}
	if err == nil {
		s.told.note(answered)
	}
	return err
}

// persist repeats a call until a daemon has replied to it, or patience runs out.
func persist[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, rig.Patience)
	defer cancel()
	for {
		result, err := call(ctx)
		_, refused := errors.AsType[*record.Problem](err)
		if err == nil || refused || !pause(ctx, retryPause) {
			return result, err
		}
	}
}

// expectNothingLeft looks while the daemon still serves, since its shutdown would sweep up what has been forgotten.
func (s *survival) expectNothingLeft() {
	s.AwaitNoProcesses()
	s.Await("no record to be live", func() bool { return rig.Must(s.Status(s.Context())).Live == record.Counts{} })
	s.Await("shims/ to be empty", func() bool { return len(rig.Must(os.ReadDir(filepath.Join(s.Data, "shims")))) == 0 })
	expectMetricsAtRest(s.Daemon)
	if status := s.Signal(syscall.SIGTERM); status != 0 {
		s.T.Errorf("the daemon exited with %d", status)
	}
	expectNoErrorLogged(s.Daemon)
	expectSoundStore(s.Daemon)
}
