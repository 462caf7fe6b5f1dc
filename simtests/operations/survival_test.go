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

var survivalKills = flag.Int("kills", 120, "how many kills TestTurnsSurviveKills shares among the daemon, a worker, shims and providers")

const (
	// Half of the people work on the worker.
	survivalPeople = 10
	// maxTurns is how many prompts a thread is given. New threads keep launches among what a kill can hit.
	maxTurns = 4

	// maxThought is the longest that a person leaves a request open.
	maxThought = 60 * time.Millisecond
	retryPause = 10 * time.Millisecond
)

// survival is a soak in which nothing goes wrong but SIGKILL. That of a shim or a provider may cut its own
// session's work short. Every other turn has only one right outcome.
type survival struct {
	*rig.Daemon
	client  *client.Client // unlike the rig's, it is not replaced at a restart
	worker  *rig.Worker
	scripts *scripts
	told    *journal
	tally   tally

	gaps     atomic.Int64           // how many there have been
	killedAt map[string][]time.Time // of the daemon and the worker
	struck   sync.Map               // the sessions whose shim or provider was killed
	cut      cuts
}

func TestTurnsSurviveKills(t *testing.T) {
	const kinds = 4
	if *survivalKills < 2*kinds {
		t.Fatalf("-kills must be at least %d, which is two of each kind", 2*kinds)
	}
	const slots = "max_sessions = 64"
	d := rig.New(t, slots, "[workers]", fmt.Sprintf("listen = %q", newAddress()))
	d.URL = "http://" + newAddress()
	began := time.Now()
	d.Serve()
	startTime := time.Since(began)
	s := &survival{
		Daemon: d, client: client.New(d.URL, d.Token), worker: d.StartWorker("far", slots),
		scripts: newScripts(), told: newJournal(t), killedAt: map[string][]time.Time{},
	}
	defer t.Log(&s.tally)
	s.run(&killer{survival: s, share: (*survivalKills + kinds - 1) / kinds, startTime: startTime, seen: map[agentProcess]time.Time{}})
	s.expectEveryTurnWhole()
	s.expectNothingLeftOn(s.worker)
	s.expectNothingLeft()
}

func (s *survival) run(k *killer) {
	ctx, cancel := context.WithCancel(context.Background())
	var (
		people sync.WaitGroup
		enough atomic.Bool
	)
	defer s.client.Close()
	defer people.Wait()
	defer cancel()
	places := []record.CreateThread{{Cwd: s.Home}, {Cwd: s.worker.Home, Placement: record.Placement{Worker: s.worker.Name}}}
	for i := range survivalPeople {
		people.Go(func() {
			for !enough.Load() {
				err := s.useThread(ctx, places[i%len(places)])
				if err != nil && ctx.Err() == nil {
					s.T.Error(err)
				}
				if err != nil {
					return
				}
			}
		})
	}
	k.keepKilling()
	enough.Store(true)
	s.Check(os.WriteFile(s.gapFile(s.gaps.Load()+1), nil, 0o600)) // for the turns that await another
	people.Wait()
}

func (s *survival) openGap() { s.Check(os.WriteFile(s.gapFile(s.gaps.Add(1)), nil, 0o600)) }

func (s *survival) gapFile(gap int64) string { return filepath.Join(s.Home, fmt.Sprint("gap-", gap)) }

// useThread is one thread's life, from its creation until its family's sessions have been told to close.
func (s *survival) useThread(ctx context.Context, create record.CreateThread) error {
	key := client.IdempotencyKey(s.scripts.name("thread"))
	thread, err := insist(ctx, func(ctx context.Context) (record.Thread, error) { return s.client.CreateThread(ctx, create, key) })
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
	return nil
}

// answerUntilQuiet follows a family on one connection. If that fails, it also returns what was unfinished.
func (s *survival) answerUntilQuiet(ctx context.Context, thread string) (left []string, _ error) {
	var view client.View
	for event, err := range s.client.Follow(ctx, thread, "") {
		if err != nil {
			return left, err
		}
		view.Apply(event)
		for r := range event.Change.All() {
			s.told.note(r)
		}
		s.told.noteText(event.Change)
		left = unfinished(view.State())
		if len(left) == 0 {
			return nil, nil
		}
		if err := s.resumeWakes(ctx, event.Change.Tasks); err != nil {
			return left, err
		}
		for _, request := range event.Change.Requests {
			if err := s.answer(ctx, request); err != nil {
				return left, err
			}
		}
	}
	return left, ctx.Err()
}

// resumeWakes is for a result whose wake was killed as it started, which then waits for a person.
func (s *survival) resumeWakes(ctx context.Context, tasks []record.Task) error {
	for _, task := range tasks {
		if task.Delivery != record.Owed || task.WakeError == "" {
			continue
		}
		s.tally.add("wakes resumed", 1)
		if _, err := s.client.Resume(ctx, task.Thread); err != nil {
			return err
		}
	}
	return nil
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

// expectNothingLeftOn looks while the worker still runs, and then ends it.
func (s *survival) expectNothingLeftOn(w *rig.Worker) {
	w.AwaitNoProcesses()
	s.awaitEmpty(filepath.Join(w.Data, "as-worker"), "chores", "worktrees", "shims", "scratch")
	if status := w.Signal(syscall.SIGTERM); status != 0 || len(w.Processes()) > 0 {
		s.T.Errorf("%s exited with %d, leaving %v", w.Name, status, w.Processes())
	}
	expectNoErrorLogged(w.Daemon)
}

func (s *survival) awaitEmpty(data string, folders ...string) {
	for _, folder := range folders {
		left := func() []string { return rig.Must(filepath.Glob(filepath.Join(data, folder, "*"))) }
		for ctx := s.Context(); len(left()) > 0; {
			if !pause(ctx, retryPause) {
				s.T.Errorf("these are left: %v", left())
				break
			}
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
