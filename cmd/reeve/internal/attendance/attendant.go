package attendance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/timeline"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// attendant stays with a thread from a prompt until it is idle.
type attendant struct {
	*attendance
	thread   string
	send     record.Send
	run      string // that of send, unless it was given one that is already there
	view     client.View
	timeline *timeline.Timeline
	unasked  []string // requests that were pending when they were last heard of, oldest first
	deferred []string // questions that block nothing, until no run is left that they could hold up
	answered string   // the last request, whose outcome is shown before the next is asked
	handled  map[string]bool
	awaited  string // the last retry that it has said it waits for
	queue    delay.QueueWatch

	hasBegun, isFinished bool
}

func (a *attendant) forward(ctx context.Context, events chan<- followed) {
	for event, err := range stream.Follow(ctx, a.Daemon, a.thread, stream.Patience) {
		select {
		case events <- followed{stream.Next{Event: event, Err: err}, a}:
		case <-ctx.Done():
			return
		}
	}
}

func (a *attendant) take(ctx context.Context, next followed) error {
	if next.Err != nil {
		return next.Err
	}
	change := next.Event.Change
	stream.Apply(&a.view, next.Event, a.Err)
	for _, request := range change.Requests {
		if request.Live() {
			a.unasked = append(a.unasked, request.ID)
		}
	}
	if a.view.Get(a.thread) == nil {
		return record.NotFound.Errorf("%s was deleted", a.thread)
	}
	if !a.hasBegun {
		if err := a.begin(change.State); err != nil {
			return err
		}
	}
	a.queue.Update(ctx, a.Daemon, &a.view, a.thread, change)
	switch {
	case a.dialog == nil:
		err := a.timeline.Show(ctx, change)
		a.announceRetry()
		if news := a.queue.News(&a.view, a.thread); news != "" {
			a.Err.Hint(a.timeline.Label + news)
		}
		return err
	case a.asking != a || a.view.Live() && lookup.IsLive(a.view.Get(a.dialog.Request.ID)):
		// Output waits while a request is shown, so that an agent cannot push it off the screen.
		return nil
	}
	// If it is still pending once the link is back, it is asked again.
	delete(a.handled, a.dialog.Request.ID)
	a.unasked = slices.Insert(a.unasked, 0, a.dialog.Request.ID)
	return a.closeDialog(ctx)
}

// begin sends the prompt only now that the stream is open, so that none of the reply is missed.
func (a *attendant) begin(snapshot record.State) (err error) {
	a.hasBegun = true
	run, _ := a.view.Get(a.run).(record.Run)
	if a.run == "" {
		// An interrupt does not cut the call short, or the run could be made and never be stopped.
		run, err = a.Daemon.Send(a.Cleanup, a.thread, a.send)
		if err != nil {
			return err
		}
		a.run = run.ID
		a.Summary.Record = run
	}
	a.timeline.SkipClosed(snapshot, run.CreatedAt)
	if a.timeline.Label == "" {
		t := a.view.Get(a.thread).(record.Thread)
		a.Err.Hint(phrase.Dotted(t.Name, threadWords(t)))
		if t.Worktree.Branch != "" {
			a.Err.Hint("It works in that worktree, on the branch " + t.Worktree.Branch + ".")
		}
	}
	return nil
}

// isOver also waits for a question that blocks nothing, if this command is to answer it.
func (a *attendant) isOver() bool {
	if _, isPlanned := a.retry(); isPlanned {
		return false
	}
	run, known := a.view.Get(a.run).(record.Run)
	thread, _ := a.view.Get(a.thread).(record.Thread)
	answers := a.keyboard != nil || a.OnRequest == DenyOnRequest
	return run.HeldBy != "" || known && run.IsClosed() && thread.Status == record.Idle && (thread.PendingRequests == 0 || !answers)
}

// retry returns the one with which the prompt's work will go on.
func (a *attendant) retry() (_ record.Run, isPlanned bool) {
	own, known := a.view.Get(a.run).(record.Run)
	if thread, _ := a.view.Get(a.thread).(record.Thread); !known || !thread.QueueHeld {
		return record.Run{}, false
	}
	retry, isPlanned := outcome.PlannedRetry(a.view.State(), a.thread)
	return retry, isPlanned && outcome.GoesOnWith(own, retry)
}

func (a *attendant) announceRetry() {
	if retry, isPlanned := a.retry(); isPlanned && retry.ID != a.awaited {
		a.awaited = retry.ID
		a.Err.Hint(a.timeline.Label + "It goes on " + phrase.At(retry.ResumesAt) + ", once the rate limit has reset. Ctrl-C gives that up.")
	}
}

func (a *attendant) attendToRequests(ctx context.Context) error {
	running := func() bool { return slices.ContainsFunc(a.view.State().Runs, record.Run.Live) }
	if len(a.deferred) > 0 && !running() {
		a.unasked = append(a.unasked, a.deferred...)
		a.deferred = nil
	}
	for len(a.unasked) > 0 && a.view.Live() && a.mayAsk() {
		preview, known := a.view.Get(a.unasked[0]).(record.Request)
		a.unasked = a.unasked[1:]
		if !known || preview.IsClosed() || a.handled[preview.ID] {
			continue
		}
		if !preview.Blocking && a.keyboard != nil && a.OnRequest == WaitOnRequest && running() {
			a.deferred = append(a.deferred, preview.ID)
			a.Err.Hint(term.Fit("? "+term.Line(wording.Summary(preview)), a.Err.Width()) + "\n  You are asked this once the agents are idle. Or now: " + card.HowToAnswer(preview))
			continue
		}
		a.handled[preview.ID] = true
		request, err := lookup.WholeRequest(ctx, a.Daemon, preview)
		if err != nil {
			return err
		}
		if a.timeline.Label != "" {
			a.Err.Hint(a.timeline.Label + a.thread)
		}
		card.Show(a.Err, request, &a.view)
		switch {
		case a.OnRequest == FailOnRequest:
			return exit.ErrAsked
		case a.OnRequest == DenyOnRequest:
			if err := a.decide(ctx, request.ID, record.Verdict{Decision: record.Deny, Once: request.Kind == record.RequestTrust}); err != nil {
				return err
			}
		case a.keyboard == nil:
			a.Err.Hint("  " + card.HowToAnswer(request))
		default:
			a.dialog = card.NewDialog(request)
			a.asking = a
			a.ask()
		}
	}
	return nil
}

func (a *attendant) ask() {
	a.keyboard.Expect()
	a.dialog.Prompt(a.Err)
}

func (a *attendant) hear(ctx context.Context, typed term.Typed) error {
	a.keyboard.Took()
	if typed.Ended {
		a.keyboard = nil
		a.Err.Hint("  " + card.HowToAnswer(a.dialog.Request))
		return a.closeDialog(ctx)
	}
	a.Err.LineEntered()
	verdict, err := a.dialog.Hear(typed.Line)
	if err == nil && verdict != nil {
		err = a.decide(ctx, a.dialog.Request.ID, *verdict)
		if err == nil {
			a.answered = a.dialog.Request.ID
			return a.closeDialog(ctx)
		}
		a.dialog = card.NewDialog(a.dialog.Request)
	}
	if err != nil {
		a.Err.Block("  ", term.Red, term.Prose(err.Error()))
	}
	a.ask()
	return nil
}

// decide answers a request. Losing the race is no failure: the stream says who won.
func (a *attendant) decide(ctx context.Context, request string, verdict record.Verdict) error {
	_, err := a.Daemon.Answer(ctx, request, verdict)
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
	_, isPlanned := a.retry()
	switch {
	case !a.view.Live():
		doing = "Connecting"
	case thread.WorkerAway:
		doing = "Waiting: " + term.Line(wording.Absence(thread))
	case a.queue.Why != "":
		doing = "Waiting: " + term.Line(a.queue.Why)
	case isPlanned && thread.Status == record.Idle:
		doing = "Waiting for the rate limit to reset"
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
	return doing
}

func threadWords(t record.Thread) string {
	return fmt.Sprintf("%s · %s · %s · %s", t.ID, t.Provider, t.Mode, wording.PathOn(t.Worker, t.Cwd))
}
