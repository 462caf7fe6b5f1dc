package main

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file says what waits for a worker: a prompt, an answer or a Stop. None of that is a failure, so what cannot be found out is left unsaid.

const notYetDelivered = "not yet delivered"

func isAwayWords(worker string) string { return "worker " + worker + " is away" }

// absenceOf is "" unless the thread waits for its worker.
func absenceOf(t record.Thread) string {
	switch {
	case !t.WorkerAway:
		return ""
	case t.Status == record.Stopping:
		return "Stop " + notYetDelivered + ": " + isAwayWords(t.Worker)
	}
	return isAwayWords(t.Worker)
}

// awaitsDelivery tells an answer that will arrive from one whose agent has since ended.
func awaitsDelivery(r record.Request, view *client.View) bool {
	t, _ := view.Get(r.Thread).(record.Thread)
	return t.WorkerAway && r.Delivered != nil && !*r.Delivered && isLive(view.Get(r.Owner))
}

// answerWords is ending for an answer that has just been given.
func (c *cli) answerWords(ctx context.Context, r record.Request) string {
	if t, _ := c.fetchThread(ctx, r.Thread); t.WorkerAway {
		return ending(r) + ", " + notYetDelivered + ": " + isAwayWords(t.Worker)
	}
	return ending(r)
}

// unheardStop names the workers that have yet to hear of a Stop, of a record or of what is beneath its thread.
func (c *cli) unheardStop(ctx context.Context, stopped record.Header) (workers []string) {
	state, _ := c.daemon.Tree(ctx, stopped.ThreadID())
	for _, t := range state.Threads {
		hasSubagent := t.ID == stopped.Thread && record.KindOf(stopped.ID) == record.KindSubagent
		if t.WorkerAway && (t.Status == record.Stopping || hasSubagent) && !slices.Contains(workers, t.Worker) {
			workers = append(workers, t.Worker)
		}
	}
	return workers
}

func (c *cli) hintUnheardStop(ctx context.Context, stopped record.Header) {
	for _, worker := range c.unheardStop(ctx, stopped) {
		c.hint("The Stop is recorded, but " + notYetDelivered + ": " + isAwayWords(worker) + ". Its agent may work on until that is back, or is given up.")
	}
}

// nextOnWorker returns the run that a thread could start, if its worker let it.
func nextOnWorker(t record.Thread, state record.State) (_ record.Run, isDue bool) {
	if t.Worker == "" || t.Status != record.Working {
		return record.Run{}, false
	}
	isRunning := slices.ContainsFunc(state.Runs, func(r record.Run) bool { return r.Thread == t.ID && r.Status == record.Running })
	next := slices.IndexFunc(state.Runs, func(r record.Run) bool { return r.Thread == t.ID && r.Status == record.Queued && r.HeldBy == "" })
	if isRunning || next < 0 {
		return record.Run{}, false
	}
	return state.Runs[next], true
}

// whyQueued says how a thread's worker keeps its next run from starting, or gives "".
func (c *cli) whyQueued(ctx context.Context, t record.Thread, state record.State) string {
	next, isDue := nextOnWorker(t, state)
	if !isDue {
		return ""
	}
	if t.WorkerAway {
		return isAwayWords(t.Worker)
	}
	hasSession := slices.ContainsFunc(state.Sessions, func(s record.Session) bool { return s.Thread == t.ID && s.Live() })
	switch worker, err := c.daemon.Worker(ctx, t.Worker); {
	case err != nil:
	case worker.Draining && next.Task == "": // a task that it has is let finish
		return "worker " + t.Worker + " is draining"
	case worker.Sessions >= worker.Slots && !hasSession:
		return "worker " + t.Worker + " is full"
	}
	return ""
}

func queuedWords(why string) string { return "The prompt is queued, since " + why + "." }

// hintWhyQueued is for a command that does not stay.
func (c *cli) hintWhyQueued(ctx context.Context, thread string) {
	t, _ := c.fetchThread(ctx, thread)
	if t.Worker == "" {
		return
	}
	state, _ := c.daemon.Tree(ctx, thread)
	if t.WorkerAway {
		c.hint(queuedWords(isAwayWords(t.Worker)))
	} else if why := c.whyQueued(ctx, t, state); why != "" {
		c.hint(queuedWords(why))
	}
}

// queueWatch keeps whyQueued up to date, for a command that follows a stream.
type queueWatch struct{ why, said string }

func (q *queueWatch) update(ctx context.Context, c *cli, view *client.View, thread string, change record.Change) {
	if t, _ := view.Get(thread).(record.Thread); t.Worker != "" && len(change.Threads)+len(change.Runs)+len(change.Sessions) > 0 {
		q.why = c.whyQueued(ctx, t, view.State())
	}
}

// news gives each reason once. It leaves a worker that is away to absences.
func (q *queueWatch) news(view *client.View, thread string) string {
	before := q.said
	q.said = q.why
	if t, _ := view.Get(thread).(record.Thread); q.why == "" || q.why == before || t.WorkerAway {
		return ""
	}
	return queuedWords(q.why)
}

// absences follows a family's stream, to say when a worker goes and comes back.
type absences struct {
	waiting map[string]string // workers, by thread
	missed  map[string]bool   // the workers that were last said to be away
}

func newAbsences() absences { return absences{waiting: map[string]string{}, missed: map[string]bool{}} }

// take returns what there is to say. A thread also stops waiting when it is given up, so only a session that is attached shows a return.
func (a absences) take(state record.State) (back, gone []string) {
	if len(state.Threads)+len(state.Sessions) == 0 {
		return nil, nil
	}
	wasAway := map[string]bool{}
	for _, worker := range a.waiting {
		wasAway[worker] = true
	}
	for _, t := range state.Threads {
		delete(a.waiting, t.ID)
		if !t.WorkerAway {
			continue
		}
		a.waiting[t.ID] = t.Worker
		a.missed[t.Worker] = true
		if !wasAway[t.Worker] {
			wasAway[t.Worker] = true
			gone = append(gone, isAwayWords(t.Worker)+": prompts, answers and Stops wait until it is back")
		}
	}
	for _, s := range state.Sessions {
		if a.missed[s.Worker] && a.waiting[s.Thread] == "" && !s.IsClosed() && !s.Detached {
			delete(a.missed, s.Worker)
			back = append(back, "worker "+s.Worker+" is back")
		}
	}
	return back, gone
}
