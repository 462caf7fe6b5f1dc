package launcher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	// exitPatience is how long a daemon has to let go of its data, once its stream has ended.
	exitPatience = time.Minute
	exitPoll     = 100 * time.Millisecond
)

// Shutdown says how a daemon is to stop.
type Shutdown struct {
	Drain   bool          // running work finishes first
	Timeout time.Duration // of the drain, or zero for none
}

// ShutDown returns once the daemon has stopped.
func (l Launcher) ShutDown(ctx context.Context, daemon *client.Client, how Shutdown) error {
	if err := l.askAndFollow(ctx, daemon, how); err != nil {
		return err
	}
	return l.awaitExit(ctx)
}

// askAndFollow returns once the daemon's stream has ended, and cannot be opened again.
func (l Launcher) askAndFollow(ctx context.Context, daemon *client.Client, how Shutdown) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	asked, lost := false, false
	for event, err := range daemon.Follow(ctx, "", "") {
		switch {
		case err != nil && !asked:
			return err
		case err != nil && lost:
			return nil
		}
		lost = err != nil
		if !asked {
			asked = true
			if err := askToShutDown(ctx, daemon, how); err != nil {
				return err
			}
			if how.Drain {
				go watchDrain(ctx, daemon, giveUp)
			}
		}
		if how.Drain {
			l.hintWhatHoldsDrain(event)
		}
	}
	if errors.Is(context.Cause(ctx), errDrainCancelled) {
		return errDrainCancelled
	}
	if how.Drain {
		l.Console.Hint("The drain goes on. 'reeve shutdown --cancel' calls it off.")
	}
	return exit.WhyEnded(ctx)
}

func askToShutDown(ctx context.Context, daemon *client.Client, how Shutdown) error {
	if how.Timeout != 0 {
		return daemon.DrainFor(ctx, how.Timeout)
	}
	return daemon.Shutdown(ctx, how.Drain)
}

var errDrainCancelled = errors.New("the drain has been called off")

// watchDrain polls, since the stream has only records.
func watchDrain(ctx context.Context, daemon *client.Client, giveUp context.CancelCauseFunc) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if status, err := daemon.Status(ctx); err == nil && !status.Draining {
			giveUp(errDrainCancelled)
		}
	}
}

func (l Launcher) hintWhatHoldsDrain(event record.Event) {
	running := slices.ContainsFunc(event.Change.Runs, func(run record.Run) bool { return run.Status != record.Queued })
	if event.Type == record.EventSnapshot && (running || len(event.Change.Tasks) > 0) {
		l.Console.Hint("Waiting for running work to finish. 'reeve shutdown' ends it now.")
	}
	for _, r := range event.Change.Requests {
		if r.Status == record.Pending && r.Blocking {
			l.Console.Hint("It waits for an answer to " + r.ID + ".")
		}
	}
}

// awaitExit is for a script that wants the store next, which the daemon lets go of last.
func (l Launcher) awaitExit(ctx context.Context) error {
	for deadline := time.Now().Add(exitPatience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(exitPoll) {
		if l.IsRemote() || !l.isAnnounced() {
			return nil
		}
	}
	return errors.New("the daemon has closed its stream, but has not stopped")
}

func (l Launcher) isAnnounced() bool {
	_, err := client.Find(l.DataDir)
	return err == nil
}
