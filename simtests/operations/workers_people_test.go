//go:build live && linux

package operations

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file is what people do in the workers' soak.

const (
	// threadsPerRepository keeps worktrees small, and a worker's first copy of one among what a fault can hit.
	threadsPerRepository = 12
	refusedPause         = 200 * time.Millisecond
	// refusalsLimit is how long work may be refused for. Its machines may have a run of faults between them.
	refusalsLimit  = 2 * rig.Patience
	nothingToMerge = "there is nothing to merge"
)

// insist is persist that also goes on while a worker is away, or a merge that needs one is unfinished.
func insist[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, refusalsLimit)
	defer cancel()
	for {
		result, err := persist(ctx, call)
		if !errors.Is(err, record.Unavailable) && !errors.Is(err, record.ThreadBusy) || !pause(ctx, refusedPause) {
			return result, err
		}
	}
}

func (f *fleet) git(dir string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
	cmd.Env = f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.T.Errorf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// repository returns the one on the daemon's machine for the next thread.
func (f *fleet) repository() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.threadsMade%threadsPerRepository == 0 {
		dir := filepath.Join(f.Home, fmt.Sprint("repository-", len(f.repositories)))
		f.git(f.Home, "init", "--initial-branch=main", dir)
		f.git(dir, "commit", "--allow-empty", "--message=The first commit")
		f.repositories = append(f.repositories, dir)
	}
	f.threadsMade++
	return f.repositories[len(f.repositories)-1]
}

func (f *fleet) newThread(ctx context.Context, r *remote) (record.Thread, error) {
	key := client.IdempotencyKey(f.scripts.name("thread"))
	create := record.CreateThread{Cwd: f.repository(), Isolation: record.IsolationWorktree, Placement: record.Placement{Worker: r.Name}}
	return insist(ctx, func(ctx context.Context) (record.Thread, error) { return f.client.CreateThread(ctx, create, key) })
}

// useWorktree is one thread's life, until its family's work is at home and their sessions have been told to close.
func (f *fleet) useWorktree(ctx context.Context, r *remote, stops bool) error {
	thread, err := f.newThread(ctx, r)
	if err != nil {
		return fmt.Errorf("making a thread on %s: %w", r.Name, err)
	}
	if below(8) == 0 {
		return f.discard(ctx, thread)
	}
	merged := map[string]bool{}
	for range 1 + below(2) {
		if stops {
			_, err = f.prompt(ctx, thread.ID, f.endless(), true)
		}
		if err == nil {
			err = f.workAndLand(ctx, thread, merged)
		}
		if err != nil {
			return fmt.Errorf("on %s, which is on %s: %w", thread.ID, r.Name, err)
		}
	}
	_, err = persist(ctx, func(ctx context.Context) (record.Thread, error) { return f.client.StopAll(ctx, thread.ID) })
	return err
}

func (f *fleet) discard(ctx context.Context, thread record.Thread) error {
	f.mu.Lock()
	f.discarded[thread.Worktree.Path] = true
	f.mu.Unlock()
	f.tally.add("threads deleted among the faults", 1)
	_, err := insist(ctx, func(ctx context.Context) (any, error) { return nil, f.client.DeleteThread(ctx, thread.ID) })
	if errors.Is(err, record.NotFound) {
		return nil // the reply to an earlier try was lost
	}
	return err
}

func (f *fleet) workAndLand(ctx context.Context, thread record.Thread, merged map[string]bool) error {
	if _, err := f.prompt(ctx, thread.ID, f.working(f.remoteNamed(thread.Worker), 0), false); err != nil {
		return err
	}
	if err := f.mergeTasks(ctx, thread.ID, merged); err != nil {
		return err
	}
	return f.merge(ctx, thread.ID, landed)
}

func (f *fleet) merge(ctx context.Context, thread, countedAs string) error {
	tries := 0
	_, err := insist(ctx, func(ctx context.Context) (record.Merged, error) {
		tries++
		return f.client.Merge(ctx, thread, record.Merge{})
	})
	// An earlier try may have landed, with no reply. The repository is judged at the end.
	if err != nil && (tries == 1 || !strings.Contains(err.Error(), nothingToMerge)) {
		return fmt.Errorf("merging %s, at try %d: %w", thread, tries, err)
	}
	f.tally.add(countedAs, 1)
	return nil
}

// mergeTasks brings each child's work to its parent's worker, from the bottom up.
func (f *fleet) mergeTasks(ctx context.Context, thread string, merged map[string]bool) error {
	tasks, err := persist(ctx, func(ctx context.Context) ([]record.Task, error) {
		return client.Collect(f.client.Tasks(ctx, thread, client.OldestFirst))
	})
	for _, task := range tasks {
		if err == nil && !merged[task.ID] {
			merged[task.ID] = true
			err = errors.Join(f.mergeTasks(ctx, task.ChildThread, merged), f.mergeTask(ctx, task))
		}
	}
	return err
}

func (f *fleet) mergeTask(ctx context.Context, task record.Task) error {
	if below(3) == 0 {
		return f.merge(ctx, task.ChildThread, "tasks merged by a person")
	}
	f.mu.Lock()
	f.copied[task.ChildThread] = true
	f.mu.Unlock()
	for deadline := time.Now().Add(refusalsLimit); ; pause(ctx, refusedPause) {
		run, err := f.prompt(ctx, task.Thread, f.merging(task.ID), false)
		switch {
		case err != nil:
			return err
		case strings.Contains(run.Result, `"status":"merged"`):
			f.tally.add(tasksMerged, 1)
			return nil
		case strings.Contains(run.Result, nothingToMerge): // as at home
			f.tally.add("tasks merged by a call whose reply was lost", 1)
			return nil
		case !strings.Contains(run.Result, refusedForNow) || time.Now().After(deadline):
			return fmt.Errorf("merge_task of %s in %s gave %s", task.ID, run.ID, run.Result)
		}
		f.tally.add("calls of merge_task refused while a worker was away", 1)
	}
}

// prompt returns the run once nothing is left to do on the thread or beneath it.
func (f *fleet) prompt(ctx context.Context, thread, script string, isEndless bool) (record.Run, error) {
	key := client.IdempotencyKey(f.scripts.name("prompt"))
	run, err := insist(ctx, func(ctx context.Context) (record.Run, error) {
		return f.client.Send(ctx, thread, record.Send{Prompt: script}, key)
	})
	if err != nil {
		return run, err
	}
	f.told.note(run)
	if err := f.attend(ctx, run, isEndless); err != nil {
		return run, err
	}
	run, err = persist(ctx, func(ctx context.Context) (record.Run, error) {
		now, err := f.client.Get(ctx, run.ID)
		closed, _ := now.(record.Run)
		return closed, err
	})
	if err == nil && run.Status != record.Completed && (!isEndless || run.Cause != record.CauseStopped) {
		err = fmt.Errorf("%s was cut: it is %s, with the cause %s: %s", run.ID, run.Status, run.Cause, run.Error)
	}
	return run, err
}

// attend answers and stops until all is quiet. A family may meet many faults in turn, so its patience begins again with any progress.
func (f *fleet) attend(ctx context.Context, run record.Run, isEndless bool) error {
	var left []string
	for {
		before := left
		_, err := persist(ctx, func(ctx context.Context) (any, error) {
			return nil, f.follow(ctx, run.Thread, func(state, change record.State) (bool, error) {
				left = unfinished(state)
				return len(left) == 0, f.react(ctx, run, isEndless, state, change)
			})
		})
		if err == nil {
			return nil
		}
		if !errors.Is(err, context.DeadlineExceeded) || slices.Equal(left, before) {
			return fmt.Errorf("%v never ended: %w", left, err)
		}
	}
}

// follow shows each change on one connection, with the state after it, until see has had enough.
func (f *fleet) follow(ctx context.Context, thread string, see func(state, change record.State) (enough bool, _ error)) error {
	var view client.View
	for event, err := range f.client.Follow(ctx, thread, "") {
		if err != nil {
			return err
		}
		view.Apply(event)
		if enough, err := see(view.State(), event.Change.State); enough || err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (f *fleet) react(ctx context.Context, run record.Run, isEndless bool, state, change record.State) error {
	for r := range change.All() {
		f.told.note(r)
	}
	for _, request := range change.Requests {
		if request.IsClosed() {
			continue
		}
		f.think(ctx, state, request.Thread)
		if strings.HasPrefix(request.Command, toStop) {
			return f.acknowledge(f.client.Stop(ctx, run.ID))
		}
		decision := decisionFor(request.Command)
		if request.Command == "" {
			decision = record.Allow // it is a merge
		}
		// The history is judged at the end.
		if err := f.acknowledge(f.client.Answer(ctx, request.ID, record.Verdict{Decision: decision})); err != nil && !errors.Is(err, record.RequestClosed) {
			return err
		}
	}
	isRunning := func(r record.Run) bool { return r.ID == run.ID && r.Status == record.Running }
	if isEndless && strings.HasSuffix(run.Prompt, "hang") && slices.ContainsFunc(change.Runs, isRunning) {
		f.think(ctx, state, run.Thread)
		return f.acknowledge(f.client.Stop(ctx, run.ID))
	}
	return nil
}

func (f *fleet) acknowledge(r record.Record, err error) error {
	if err == nil {
		f.told.note(r)
	}
	return err
}

// think waits for the first fault, and sometimes for the next, of a thread's worker, so that what the person then does cannot be delivered at once.
func (f *fleet) think(ctx context.Context, state record.State, thread string) {
	pause(ctx, below(maxThought))
	at := slices.IndexFunc(state.Sessions, func(s record.Session) bool { return s.Thread == thread })
	if at < 0 {
		return
	}
	r := f.remoteNamed(state.Sessions[at].Worker)
	gap := r.nextGap()
	if gap != r.gapFile(1) && below(10) > 0 {
		return
	}
	f.tally.add(held, 1)
	for _, err := os.Stat(gap); err != nil && pause(ctx, retryPause); {
		_, err = os.Stat(gap)
	}
}
