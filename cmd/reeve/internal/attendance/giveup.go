package attendance

import (
	"context"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what run and send stop when they are interrupted, time out, or may not wait for an answer.

// stopOwnWork stops what this command's prompt has led to, and returns the ids that it stopped.
// Unless a person has chosen that, the prompts behind it are held.
func (a *attendant) stopOwnWork(ctx context.Context, byPerson bool) ([]string, error) {
	if a.run == "" {
		return nil, nil
	}
	own, err := a.Daemon.Get(ctx, a.run)
	if err != nil {
		return nil, err
	}
	state, err := a.Daemon.Tree(ctx, a.thread)
	if err != nil {
		return nil, err
	}
	ids := whatToStop(own.(record.Run), state)
	for _, id := range ids {
		if record.KindOf(id) == record.KindRun && !byPerson {
			_, err = a.Daemon.Abandon(ctx, id)
		} else {
			_, err = a.Daemon.Stop(ctx, id)
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// whatToStop ends a prompt's work, and spares all other. With no other, it gives the whole thread, so that its processes end too.
func whatToStop(prompt record.Run, state record.State) (ids []string) {
	if prompt.StartedAt.IsZero() {
		return []string{prompt.ID}
	}
	own := workOf(prompt, state)
	shared := false
	for r := range (&record.State{Runs: state.Runs, Tasks: state.Tasks, Requests: state.Requests}).All() {
		request, isRequest := r.(record.Request)
		switch h := r.Head(); {
		case !r.Live():
		case isRequest:
			shared = shared || !request.Blocking && h.CreatedAt.Before(prompt.StartedAt)
		case own[h.ID]:
			ids = slices.Insert(ids, 0, h.ID) // tasks come first: the end of a run would let their results wake the thread
		case h.Thread == prompt.Thread:
			shared = true
		}
	}
	hasWorkBeneath := func(t record.Thread) bool { return slices.Contains(t.Actions, record.ActionStopAll) }
	if !shared && !slices.ContainsFunc(state.Threads, hasWorkBeneath) {
		return []string{prompt.Thread}
	}
	return ids
}

// workOf returns the ids of a prompt's run, and of the runs and tasks on its thread that stem from that alone.
func workOf(prompt record.Run, state record.State) map[string]bool {
	own := map[string]bool{prompt.ID: true}
	var until time.Time // when a later prompt took over
	during := func(h record.Header) bool {
		return !h.CreatedAt.Before(prompt.StartedAt) && (until.IsZero() || h.CreatedAt.Before(until))
	}
	for _, run := range state.Runs {
		switch {
		case run.Thread != prompt.Thread || run.ID == prompt.ID:
		case run.Origin == record.OriginUser && until.IsZero() && run.StartedAt.After(prompt.StartedAt):
			until = run.StartedAt
		case run.Origin == record.OriginProvider, run.Origin == record.OriginRetry:
			own[run.ID] = during(run.Header)
		case run.Origin == record.OriginAnswer:
			own[run.ID] = slices.ContainsFunc(state.Requests, func(r record.Request) bool { return r.AnswerRun == run.ID && during(r.Header) })
		case run.Origin == record.OriginWake:
			own[run.ID] = during(run.Header) &&
				!slices.ContainsFunc(state.Tasks, func(k record.Task) bool { return k.DeliveredTo == run.ID && !own[k.OpenedBy] })
		}
	}
	for _, task := range state.Tasks {
		own[task.ID] = own[task.OpenedBy]
	}
	return own
}
