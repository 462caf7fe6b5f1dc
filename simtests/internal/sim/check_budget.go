package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks hold a family to its budget, by what its providers have really reported.

const (
	budgetStops  = "nothing runs or can start over a budget"
	keepsOutcome = "what had finished keeps its outcome at a budget"
)

func (w *world) spentByFamily(thread string) (sum record.Usage) {
	for _, s := range w.disk.ofFamily[w.disk.familyOf(thread)] {
		addUsage(&sum, s.spent)
	}
	return sum
}

// isOverBudget reports whether a thread's family has reached its budget.
func (w *world) isOverBudget(thread string) bool {
	budget := w.disk.records[w.disk.familyOf(thread)].asThread.Budget
	if budget == (record.Budget{}) {
		return false
	}
	spent := w.spentByFamily(thread)
	return budget.MaxTokens != 0 && tokensIn(spent) >= budget.MaxTokens || budget.MaxCost != 0 && spent.CostUSD >= budget.MaxCost
}

// checkBudget holds of a family after every commit.
func (w *world) checkBudget(top *stored) {
	wasOver := top.overBudget
	top.overBudget = w.isOverBudget(top.ID)
	w.reach(budgetRaised, wasOver && !top.overBudget)
	if !top.overBudget {
		return
	}
	for _, s := range w.disk.ofFamily[top.ID] {
		waitsForPerson := s.isQuestion() || s.asRun.HeldBy != "" || s.is(record.KindTask) && w.onlyWaitedAt(s, w.disk.seq())
		w.reach(taskWaitsOutBudget, s.open() && s.is(record.KindTask))
		w.require(!isDue(s) && (!s.open() || waitsForPerson), budgetStops, "%s is left", s)
		switch r := s.current.(type) {
		case record.Thread:
			w.require(!slices.Contains(r.Actions, record.ActionSend) && !slices.Contains(r.Actions, record.ActionResume), budgetStops, "%s offers %v", s, r.Actions)
		case record.Run:
			w.require(!wasOver || w.before(s) != nil || r.Origin == record.OriginUndo, budgetStops, "%s was taken", s)
		}
	}
}

// checkCutByBudget holds of a record that has just closed with the cause budget.
func (w *world) checkCutByBudget(s *stored) {
	w.require(w.isOverBudget(s.Thread), "nothing closes without its reason", "%s, with %+v spent", s, w.spentByFamily(s.Thread))
	switch r := s.current.(type) {
	case record.Run:
		w.reach(budgetLowered, len(w.truth.countedNow) == 0 && s.Status == record.Interrupted)
		w.require(s.Status != record.Cancelled || r.Task != "" || r.Origin == record.OriginRetry, "a budget loses no prompt", "it took %s", s)
	case record.Task:
		w.reach(budgetCutsNestedTask, r.ParentTask != "")
		// One that waits for a person is spared, unless the task that it is for is not.
		asks := slices.ContainsFunc(w.disk.thread(r.ChildThread), func(o *stored) bool { return o.isQuestion() && o.open() })
		goesWithParent := asks && r.ParentTask != "" && w.closedNow(w.taskOf(s))
		w.require(s.Status == record.Interrupted && (w.hadWorkCut(s) || goesWithParent), keepsOutcome, "%s had no work left", s)
	}
}

// hadWorkCut reports whether the latest commit took work from a task. No record shows a provider that was busy only within that commit.
func (w *world) hadWorkCut(task *stored) bool {
	return slices.ContainsFunc(w.disk.thread(childOf(task)), func(s *stored) bool {
		switch r := s.current.(type) {
		case record.Session:
			p := w.processNamed(s.ID)
			return w.closedNow(s) && p != nil && p.agent.has(reactsToSubagents) && len(p.agent.subagents) > 0
		case record.Task:
			return r.ParentTask == task.ID && w.before(s).Live() && !r.Live()
		default:
			return w.closedNow(s) && s.Cause == record.CauseBudget
		}
	})
}
