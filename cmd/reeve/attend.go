package main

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
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	spinnerInterval = 100 * time.Millisecond
	// stopTimeout is how long a command that is giving up waits for its Stop to be accepted.
	stopTimeout = 10 * time.Second
)

// policy is what run and send do when the agent asks.
type policy string

const (
	waitOnRequest policy = "wait"
	denyOnRequest policy = "deny"
	failOnRequest policy = "fail"
)

var errAsked = errors.New("the agent asked for something, and --on-request is fail")

// attendant stays with a thread from a prompt until it is idle.
type attendant struct {
	*cli
	thread   string
	policy   policy
	view     client.View
	timeline *timeline
	keyboard *term.Keyboard // nil unless requests are asked inline
	dialog   *dialog        // the request that is being asked
	unasked  []string       // requests that were pending when they were last heard of, oldest first
	deferred []string       // questions that block nothing, until no run is left that they could hold up
	answered string         // the last request, whose outcome is shown before the next is asked
	handled  map[string]bool
	run      string
	began    time.Time
}

type followed struct {
	event record.Event
	err   error
}

func (c *cli) attend(ctx context.Context, thread string, send record.Send, flags sendFlags) error {
	ctx, cancel := flags.timeout.bound(ctx)
	defer cancel()
	a := &attendant{
		cli: c, thread: thread, policy: flags.onRequest, timeline: newTimeline(c.daemon, c.err, thread),
		handled: map[string]bool{}, began: time.Now(),
	}
	if hasPerson() {
		a.keyboard = term.NewKeyboard(os.Stdin)
	}
	err := a.watch(ctx, send)
	if err != nil && ctx.Err() != nil {
		err = whyEnded(ctx)
	} else if !errors.Is(err, errAsked) {
		return err
	}
	stopping, cancel := context.WithTimeout(c.lastly, stopTimeout)
	defer cancel()
	stopped, failure := a.stopOwnWork(stopping, errors.Is(err, errInterrupted))
	if failure != nil {
		return fmt.Errorf("%w, and its work could not be stopped: %w", err, failure)
	}
	return fmt.Errorf("%w; stopped %s", err, cmp.Or(strings.Join(stopped, ", "), "nothing"))
}

func (a *attendant) watch(ctx context.Context, send record.Send) error {
	events := make(chan followed)
	go func() {
		for event, err := range a.follow(ctx, a.thread, linkPatience) {
			select {
			case events <- followed{event, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	spinner := time.NewTicker(spinnerInterval)
	defer spinner.Stop()
	for {
		var (
			err   error
			lines <-chan term.Typed
		)
		if a.dialog != nil {
			lines = a.keyboard.Lines()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-spinner.C:
			if a.err.IsTerminal() && a.dialog == nil {
				a.err.Spin(a.activity())
			}
			continue
		case typed := <-lines:
			err = a.hear(ctx, typed)
		case next := <-events:
			err = next.err
			if err == nil {
				err = a.take(ctx, next.event, send)
			}
		}
		if err != nil {
			return err
		}
		if err := a.attendToRequests(ctx); err != nil {
			return err
		}
		if a.isOver() {
			return a.conclude(ctx)
		}
	}
}

func (a *attendant) take(ctx context.Context, event record.Event, send record.Send) error {
	a.apply(&a.view, event)
	for _, request := range event.Change.Requests {
		if request.Live() {
			a.unasked = append(a.unasked, request.ID)
		}
	}
	switch {
	case a.view.Get(a.thread) == nil:
		return record.NotFound.Errorf("%s was deleted", a.thread)
	case a.run == "":
		// The prompt is sent only now that the stream is open, so that none of the reply is missed.
		a.timeline.skipClosed(event.Change.State)
		// An interrupt does not cut the call short, or the run could be made and never be stopped.
		run, err := a.daemon.Send(a.lastly, a.thread, send)
		if err != nil {
			return err
		}
		a.run = run.ID
		t := a.view.Get(a.thread).(record.Thread)
		a.hint(fmt.Sprintf("%s · %s · %s · %s", t.ID, t.Provider, t.Mode, homeRelative(t.Cwd)))
		if t.Worktree.Branch != "" {
			a.hint("Its changes stay in that worktree, on the branch " + t.Worktree.Branch + ".")
		}
		return a.timeline.show(ctx, event.Change)
	case a.dialog == nil:
		return a.timeline.show(ctx, event.Change)
	case a.view.Live() && isLive(a.view.Get(a.dialog.request.ID)):
		// Output waits while a request is shown, so that an agent cannot push it off the screen.
		return nil
	}
	// If it is still pending once the link is back, it is asked again.
	delete(a.handled, a.dialog.request.ID)
	a.unasked = slices.Insert(a.unasked, 0, a.dialog.request.ID)
	return a.closeDialog(ctx)
}

func (a *attendant) closeDialog(ctx context.Context) error {
	a.dialog = nil
	a.err.EndLine()
	return a.timeline.show(ctx, record.Change{State: a.view.State()})
}

// isOver also waits for a question that blocks nothing, if this command is to answer it.
func (a *attendant) isOver() bool {
	run, known := a.view.Get(a.run).(record.Run)
	thread := a.view.Get(a.thread).(record.Thread)
	answers := a.keyboard != nil || a.policy == denyOnRequest
	return run.HeldBy != "" || known && run.IsClosed() && thread.Status == record.Idle && (thread.PendingRequests == 0 || !answers)
}

func (a *attendant) conclude(ctx context.Context) error {
	a.err.StopSpinning()
	a.err.EndLine()
	state := a.view.State()
	own := a.view.Get(a.run).(record.Run)
	undone := leftUndone(state, a.thread)
	if own.HeldBy != "" {
		return errors.Join(a.report(own, func() {}), undone)
	}
	last := own // if that did not complete, no later run makes up for it
	if own.Status == record.Completed {
		last = lastToEnd(state.Runs, a.thread, own.CreatedAt)
	}
	// On a terminal, the result is the last thing that was streamed.
	if streamed := a.out.IsTerminal() && a.err.IsTerminal(); a.json || !streamed {
		if err := a.printResult(ctx, last); err != nil {
			return err
		}
	}
	switch {
	case undone != nil:
		return undone
	case last.Status != record.Completed:
		return errShown
	}
	a.err.Linef("%s %s", a.err.Paint(term.Green, "✓"), a.err.Paint(term.Dim, "completed"+effort(state.Runs, own, last)))
	return nil
}

func (a *attendant) attendToRequests(ctx context.Context) error {
	running := func() bool { return slices.ContainsFunc(a.view.State().Runs, record.Run.Live) }
	if len(a.deferred) > 0 && !running() {
		a.unasked = append(a.unasked, a.deferred...)
		a.deferred = nil
	}
	for len(a.unasked) > 0 && a.dialog == nil && a.view.Live() && !isLive(a.view.Get(a.answered)) {
		preview, known := a.view.Get(a.unasked[0]).(record.Request)
		a.unasked = a.unasked[1:]
		if !known || preview.IsClosed() || a.handled[preview.ID] {
			continue
		}
		if !preview.Blocking && a.keyboard != nil && a.policy == waitOnRequest && running() {
			a.deferred = append(a.deferred, preview.ID)
			a.hint(term.Fit("? "+term.Line(summary(preview)), a.err.Width()) + "\n  You are asked this once the agents are idle. Or now: " + howToAnswer(preview))
			continue
		}
		a.handled[preview.ID] = true
		request, err := a.wholeRequest(ctx, preview)
		if err != nil {
			return err
		}
		showRequest(a.err, request, &a.view)
		switch {
		case a.policy == failOnRequest:
			return errAsked
		case a.policy == denyOnRequest:
			if err := a.decide(ctx, request.ID, record.Verdict{Decision: record.Deny, Once: request.Kind == record.RequestTrust}); err != nil {
				return err
			}
		case a.keyboard == nil:
			a.hint("  " + howToAnswer(request))
		default:
			a.dialog = newDialog(request)
			a.ask()
		}
	}
	return nil
}

func (a *attendant) ask() {
	a.keyboard.Expect()
	a.dialog.prompt(a.err)
}

func (a *attendant) hear(ctx context.Context, typed term.Typed) error {
	a.keyboard.Took()
	if typed.Ended {
		a.keyboard = nil
		a.hint("  " + howToAnswer(a.dialog.request))
		return a.closeDialog(ctx)
	}
	a.err.LineEntered()
	verdict, err := a.dialog.hear(typed.Line)
	if err == nil && verdict != nil {
		err = a.decide(ctx, a.dialog.request.ID, *verdict)
		if err == nil {
			a.answered = a.dialog.request.ID
			return a.closeDialog(ctx)
		}
		a.dialog = newDialog(a.dialog.request)
	}
	if err != nil {
		a.err.Block("  ", term.Red, term.Prose(err.Error()))
	}
	a.ask()
	return nil
}

// decide answers a request. Losing the race is no failure: the stream says who won.
func (a *attendant) decide(ctx context.Context, request string, verdict record.Verdict) error {
	_, err := a.daemon.Answer(ctx, request, verdict)
	if errors.Is(err, record.RequestClosed) {
		return nil
	}
	return err
}

// activity says what the spinner is waiting for.
func (a *attendant) activity() string {
	state := a.view.State()
	doing := "Working"
	thread, _ := a.view.Get(a.thread).(record.Thread)
	open := func(h record.Header) bool { return h.Thread == a.thread && !h.IsClosed() }
	session := slices.IndexFunc(state.Sessions, func(s record.Session) bool { return open(s.Header) })
	running := slices.ContainsFunc(state.Runs, func(r record.Run) bool { return open(r.Header) })
	tasks := slices.DeleteFunc(state.Tasks, func(t record.Task) bool { return !open(t.Header) })
	job := slices.IndexFunc(state.Subagents, func(s record.Subagent) bool { return open(s.Header) && s.Job })
	if i := slices.IndexFunc(state.Items, func(i record.Item) bool { return open(i.Header) && i.Title != "" }); i >= 0 {
		doing = term.Line(state.Items[i].Title)
	}
	switch {
	case !a.view.Live():
		doing = "Connecting"
	case thread.Status == record.Waiting, thread.PendingRequests > 0 && !running:
		doing = "Waiting for an answer"
	case thread.Status == record.Stopping:
		doing = "Stopping"
	case session >= 0 && state.Sessions[session].Status == record.Starting:
		doing = "Starting " + term.Line(thread.Provider)
	case len(tasks) > 0 && !running:
		doing = "Waiting for " + term.Line(tasks[0].Title)
	case job >= 0 && !running:
		doing = "Waiting for the background job " + term.Line(state.Subagents[job].Title)
	case session < 0:
		doing = "Waiting for a free session"
	}
	return fmt.Sprintf("%s · %s", span(time.Since(a.began)), doing)
}
