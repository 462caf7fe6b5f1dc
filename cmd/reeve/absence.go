package main

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// awaitsDelivery tells an answer that will arrive from one whose agent has since ended.
func awaitsDelivery(r record.Request, view *client.View) bool {
	t, _ := view.Get(r.Thread).(record.Thread)
	return t.WorkerAway && r.Delivered != nil && !*r.Delivered && isLive(view.Get(r.Owner))
}

// answerWords is ending for an answer that has just been given.
func (c *cli) answerWords(ctx context.Context, r record.Request) string {
	if t, _ := c.fetchThread(ctx, r.Thread); t.WorkerAway {
		return wording.Ending(r) + ", " + wording.NotYetDelivered + ": " + wording.Away(t.Worker)
	}
	return wording.Ending(r)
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

func unheardWords(worker string) string {
	return "The Stop is recorded, but " + wording.NotYetDelivered + ": " + wording.Away(worker) + "."
}

func (c *cli) hintUnheardStop(ctx context.Context, stopped ...record.Header) {
	var workers []string
	for _, one := range stopped {
		workers = append(workers, c.unheardStop(ctx, one)...)
	}
	slices.Sort(workers)
	for _, worker := range slices.Compact(workers) {
		c.hint(unheardWords(worker) + " Agents there may work on until it is back, or is given up.")
	}
}

// absences follows a family's stream, to say when a worker goes and comes back.
type absences struct {
	waiting map[string]record.Thread // by id
	missed  map[string]bool          // the workers that were last said to be away
}

func newAbsences() absences {
	return absences{waiting: map[string]record.Thread{}, missed: map[string]bool{}}
}

// take returns what there is to say. A thread also stops waiting when it is given up, so only a session that is attached shows a return.
func (a absences) take(state record.State) (back, gone []string) {
	if len(state.Threads)+len(state.Sessions) == 0 {
		return nil, nil
	}
	wasAway := map[string]bool{}
	for _, t := range a.waiting {
		wasAway[t.Worker] = true
	}
	for _, t := range state.Threads {
		before := a.waiting[t.ID]
		delete(a.waiting, t.ID)
		if !t.WorkerAway {
			continue
		}
		a.waiting[t.ID] = t
		a.missed[t.Worker] = true
		if !wasAway[t.Worker] {
			wasAway[t.Worker] = true
			gone = append(gone, wording.Away(t.Worker)+": prompts, answers and Stops wait until it is back")
		}
		if t.Status == record.Stopping && before.Status != record.Stopping {
			gone = append(gone, "the Stop of "+wording.Handle(t)+" is "+wording.NotYetDelivered)
		}
	}
	for _, s := range state.Sessions {
		if a.missed[s.Worker] && !a.waiting[s.Thread].WorkerAway && !s.IsClosed() && !s.Detached {
			delete(a.missed, s.Worker)
			back = append(back, "worker "+s.Worker+" is back")
		}
	}
	return back, gone
}
