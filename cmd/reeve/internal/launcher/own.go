package launcher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// rivalStart is how long run waits for a daemon that another run is just starting, or stopping.
const rivalStart = 5 * time.Second

// Loan is the use of a daemon for as long as one command lasts.
type Loan struct {
	Daemon *client.Client

	launcher Launcher
	own      *runtime.Daemon // nil unless this process serves it
	began    time.Time
}

// ReachOrServe serves a daemon in this process, if none is running. The caller ends the loan.
func (l Launcher) ReachOrServe(ctx context.Context) (loan Loan, err error) {
	loan = Loan{launcher: l, began: time.Now()}
	for {
		loan.Daemon, err = l.Reach(ctx)
		if !errors.Is(err, client.ErrNoDaemon) || l.IsRemote() {
			return loan, err
		}
		config, err := l.Config("")
		if err != nil {
			return loan, err
		}
		if len(runtime.Detached(config.DataDir)) > 0 || config.Workers.Listen != "" {
			loan.Daemon, err = l.ReachOrStart(ctx) // or this command would adopt agents, only to end them
			return loan, err
		}
		config.HoldQueues = true // or this command would start them, only to cut them short
		own, err := runtime.Open(ctx, config)
		if err == nil {
			loan.own = own
			loan.Daemon = own.Client()
		}
		if !errors.Is(err, runtime.ErrRunning) || time.Since(loan.began) > rivalStart {
			return loan, err
		}
	}
}

// IsOwn reports whether this process serves the daemon, which then ends with the loan.
func (l Loan) IsOwn() bool { return l.own != nil }

// End closes a daemon of the command's own, once the work that others have given it is over.
func (l Loan) End(ctx context.Context) error {
	if !l.IsOwn() {
		return nil
	}
	var view client.View
	for event, err := range l.Daemon.Follow(ctx, "", "") {
		view.Apply(event)
		if err != nil || !isBusy(view.State(), l.began) {
			break
		}
		if event.Type == record.EventSnapshot {
			l.launcher.Console.Hint("Other commands have given this daemon work, so it serves until that is over. Ctrl-C ends it now.")
		}
	}
	return l.launcher.Close(l.own)
}

// isBusy leaves out what was already waiting when the daemon began, since that waits for the next.
func isBusy(state record.State, began time.Time) bool {
	hasRun := slices.ContainsFunc(state.Runs, func(run record.Run) bool {
		return run.Live() && (run.Status != record.Queued || run.HeldBy == "" && run.CreatedAt.After(began))
	})
	hasTask := slices.ContainsFunc(state.Tasks, func(task record.Task) bool {
		return task.Live() && task.WakeError == "" && task.CreatedAt.After(began)
	})
	return hasRun || hasTask || slices.ContainsFunc(state.Sessions, func(session record.Session) bool { return session.Busy })
}
