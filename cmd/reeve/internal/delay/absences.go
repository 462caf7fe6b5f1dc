package delay

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Absences follows a family's stream, to say when a worker goes and comes back.
type Absences struct {
	waiting map[string]record.Thread // by id
	missed  map[string]bool          // the workers that were last said to be away
}

// NewAbsences returns one that has seen no thread yet.
func NewAbsences() Absences {
	return Absences{waiting: map[string]record.Thread{}, missed: map[string]bool{}}
}

// Take returns what there is to say. A thread also stops waiting when it is given up, so only a session that is attached shows a return.
func (a Absences) Take(state record.State) (back, gone []string) {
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

// IsAway reports whether a thread was waiting for its worker, when that was last heard of.
func (a Absences) IsAway(thread string) bool { return a.waiting[thread].WorkerAway }
