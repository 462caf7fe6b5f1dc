package attendance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/timeline"
)

const (
	spinnerInterval = 100 * time.Millisecond
	// stopTimeout is how long a command that is giving up waits for its Stop to be accepted.
	stopTimeout = 10 * time.Second
)

// attendance is a command's stay with its threads. They share one terminal, and so one dialog.
type attendance struct {
	*Command
	attendants []*attendant
	keyboard   *term.Keyboard // nil unless requests are asked inline
	dialog     *card.Dialog   // the request that is being asked
	asking     *attendant     // whose that is
	began      time.Time
}

type followed struct {
	stream.Next
	by *attendant
}

func (c *Command) newAttendance() *attendance {
	at := &attendance{Command: c, began: time.Now()}
	if term.HasPerson() {
		at.keyboard = term.NewKeyboard(os.Stdin)
	}
	return at
}

func (at *attendance) add(thread string) *attendant {
	a := &attendant{attendance: at, thread: thread, timeline: timeline.New(at.Daemon, at.Err, thread), handled: map[string]bool{}}
	at.attendants = append(at.attendants, a)
	return a
}

// stay returns once every thread is idle. If it has to give up first, it stops the work of those that are not.
// After a hang-up it leaves that to any daemon that will outlast it.
func (at *attendance) stay(ctx context.Context) error {
	ctx, cancel := exit.WithTimeout(ctx, at.Timeout)
	defer cancel()
	err := at.watch(ctx)
	at.Err.StopSpinning()
	at.Err.EndLine()
	if err != nil && ctx.Err() != nil {
		err = exit.WhyEnded(ctx)
	} else if !errors.Is(err, exit.ErrAsked) {
		return err
	}
	if errors.Is(err, exit.ErrHungUp) && !at.ServesDaemon {
		return err
	}
	stopping, cancel := context.WithTimeout(at.Cleanup, stopTimeout)
	defer cancel()
	var (
		stopped  []string
		threads  []record.Header
		failures error
	)
	for _, a := range at.unfinished() {
		ids, failure := a.stopOwnWork(stopping, errors.Is(err, exit.ErrInterrupted))
		stopped = append(stopped, ids...)
		failures = errors.Join(failures, failure)
		threads = append(threads, record.Header{ID: a.thread})
	}
	delay.HintUnheardStop(stopping, at.Daemon, at.Err, threads...)
	if failures != nil {
		return fmt.Errorf("%w, and its work could not be stopped: %w", err, failures)
	}
	return fmt.Errorf("%w; stopped %s", err, cmp.Or(strings.Join(stopped, ", "), "nothing"))
}

func (at *attendance) unfinished() []*attendant {
	return slices.DeleteFunc(slices.Clone(at.attendants), func(a *attendant) bool { return a.isFinished })
}

func (at *attendance) watch(ctx context.Context) error {
	events := make(chan followed)
	for _, a := range at.attendants {
		go a.forward(ctx, events)
	}
	spinner := time.NewTicker(spinnerInterval)
	defer spinner.Stop()
	for len(at.unfinished()) > 0 {
		var (
			err   error
			lines <-chan term.Typed
		)
		if at.dialog != nil {
			lines = at.keyboard.Lines()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-spinner.C:
			at.spin()
			continue
		case typed := <-lines:
			err = at.asking.hear(ctx, typed)
		case next := <-events:
			if !next.by.isFinished {
				err = next.by.take(ctx, next)
			}
		}
		if err != nil {
			return err
		}
		for _, a := range at.unfinished() {
			if err := a.attendToRequests(ctx); err != nil {
				return err
			}
			a.isFinished = a.isOver()
		}
	}
	return nil
}

func (at *attendance) spin() {
	if !at.Err.IsTerminal() || at.dialog != nil {
		return
	}
	parts := []string{phrase.Span(time.Since(at.began))}
	for _, a := range at.unfinished() {
		parts = append(parts, a.timeline.Label+a.activity())
	}
	at.Err.Spin(strings.Join(parts, " · "))
}

// closeDialog shows all that has waited for it.
func (at *attendance) closeDialog(ctx context.Context) error {
	at.dialog = nil
	at.asking = nil
	at.Err.EndLine()
	for _, a := range at.attendants {
		if err := a.timeline.Show(ctx, record.Change{State: a.view.State()}); err != nil {
			return err
		}
	}
	return nil
}

// mayAsk is false until the outcome of the last request has been shown.
func (at *attendance) mayAsk() bool {
	return at.dialog == nil && !slices.ContainsFunc(at.unfinished(), func(a *attendant) bool { return lookup.IsLive(a.view.Get(a.answered)) })
}
