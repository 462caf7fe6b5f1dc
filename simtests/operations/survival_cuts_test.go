//go:build live && linux

package operations

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file says what the kill of a shim or a provider may cost: the work of that session, and the tasks that were opened for it.

const runsCut = "runs cut by a kill of a shim or a provider"

// cuts is the work that those kills excuse. It is empty in a soak that has none.
type cuts struct {
	runs, tasks map[string]bool // by id
	turns       map[string]bool // the names of those runs
	unsent      map[string]bool // the turns that they may not have come to delegate
}

func (s *survival) wasStruck(session string) bool {
	_, was := s.struck.Load(session)
	return was
}

func (s *survival) findCuts(history record.State) {
	s.cut = cuts{runs: map[string]bool{}, tasks: map[string]bool{}, turns: map[string]bool{}, unsent: map[string]bool{}}
	struck := map[string][]record.Session{} // by thread
	for id := range s.struck.Range {
		session := rig.Must(s.Wait(s.Context(), id.(string))).(record.Session)
		struck[session.Thread] = append(struck[session.Thread], session)
	}

	tasks, endedFromAbove := map[string]record.Task{}, map[string]bool{}
	oldestFirst := slices.SortedFunc(slices.Values(history.Tasks), func(a, b record.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, task := range oldestFirst {
		tasks[task.ID] = task
		endedFromAbove[task.ID] = s.cut.tasks[task.ParentTask] && closedTogether(task, tasks[task.ParentTask])
		s.cut.tasks[task.ID] = task.Status != record.Completed && (len(struck[task.ChildThread]) > 0 || endedFromAbove[task.ID])
	}

	for _, run := range history.Runs {
		withSession := slices.ContainsFunc(struck[run.Thread], func(session record.Session) bool {
			return closedTogether(run, session) && (run.Session == session.ID || run.Session == "")
		})
		withTask := endedFromAbove[run.Task] && closedTogether(run, tasks[run.Task])
		if run.Status != record.Completed && (withSession || withTask) {
			s.excuse(run)
		}
	}
}

// closedTogether reports whether one commit closed both.
func closedTogether(a, b record.Record) bool { return a.Head().ClosedAt.Equal(b.Head().ClosedAt) }

func (s *survival) excuse(run record.Run) {
	s.cut.runs[run.ID] = true
	s.tally.add(runsCut, 1)
	if run.Origin != record.OriginWake {
		s.cut.turns[nameIn(run.Prompt)] = true
		s.excuseDelegated(nameIn(run.Prompt))
	}
}

func (s *survival) excuseDelegated(name string) {
	for _, child := range s.scripts.turns[name].delegated {
		s.cut.unsent[child] = true
		s.excuseDelegated(child)
	}
}
