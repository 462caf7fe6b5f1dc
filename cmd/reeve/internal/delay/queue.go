package delay

import (
	"context"
	"slices"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file says how a worker keeps a prompt from starting.

// NextOnWorker returns the run that a thread could start, if its worker let it.
func NextOnWorker(t record.Thread, state record.State) (_ record.Run, isDue bool) {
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

// Queues asks the daemon at most once for each thing, however many threads it is asked about.
type Queues struct {
	workers func() []record.Worker
	live    func() record.State
}

// ReadQueues returns one that has yet to ask anything.
func ReadQueues(ctx context.Context, daemon *client.Client) Queues {
	return Queues{
		workers: sync.OnceValue(func() []record.Worker {
			workers, _ := daemon.Workers(ctx)
			return workers
		}),
		live: sync.OnceValue(func() record.State {
			state, _ := stream.Snapshot(ctx, daemon)
			return state
		}),
	}
}

// Why takes a state that has the thread's runs, and gives "" if its worker is not in the way.
func (q Queues) Why(t record.Thread, state record.State) string {
	next, isDue := NextOnWorker(t, state)
	if !isDue {
		return ""
	}
	if t.WorkerAway {
		return wording.Away(t.Worker)
	}
	workers := q.workers()
	switch at := slices.IndexFunc(workers, func(w record.Worker) bool { return w.Name == t.Worker }); {
	case at < 0:
	case workers[at].Draining && next.Task == "": // a task that it has is let finish
		return "worker " + t.Worker + " is draining"
	case workers[at].Sessions >= workers[at].Slots && busySessions(q.live(), t) >= workers[at].Slots:
		return "worker " + t.Worker + " is full"
	}
	return ""
}

// busySessions counts those of other threads on a thread's worker. An idle one is about to be closed for it.
func busySessions(live record.State, t record.Thread) (count int) {
	isBusy := map[string]bool{}
	for _, other := range live.Threads {
		if other.Worker == t.Worker && other.ID != t.ID && other.Status != record.Idle {
			isBusy[other.ID] = true
		}
	}
	for _, s := range live.Sessions {
		if isBusy[s.Thread] {
			count++
		}
	}
	return count
}

func queuedWords(why string) string { return "The prompt is queued, since " + why + "." }

// HintWhyQueued is for a command that does not stay.
func HintWhyQueued(ctx context.Context, daemon *client.Client, console *term.Console, thread string) {
	t, _ := lookup.Thread(ctx, daemon, thread)
	if t.Worker == "" {
		return
	}
	state, _ := daemon.Tree(ctx, thread)
	if t.WorkerAway {
		console.Hint(queuedWords(wording.Away(t.Worker)))
	} else if why := ReadQueues(ctx, daemon).Why(t, state); why != "" {
		console.Hint(queuedWords(why))
	}
}

// QueueWatch keeps the reason up to date, for a command that follows a stream.
type QueueWatch struct {
	Why  string // "" while nothing is in the way
	said string
}

// Update takes a change, once the view has it.
func (q *QueueWatch) Update(ctx context.Context, daemon *client.Client, view *client.View, thread string, change record.Change) {
	if t, _ := view.Get(thread).(record.Thread); t.Worker != "" && len(change.Threads)+len(change.Runs)+len(change.Sessions) > 0 {
		q.Why = ReadQueues(ctx, daemon).Why(t, view.State())
	}
}

// News gives each reason once. It leaves a worker that is away to Absences.
func (q *QueueWatch) News(view *client.View, thread string) string {
	before := q.said
	q.said = q.Why
	if t, _ := view.Get(thread).(record.Thread); q.Why == "" || q.Why == before || t.WorkerAway {
		return ""
	}
	return queuedWords(q.Why)
}
