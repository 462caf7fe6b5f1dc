package ledger

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file counts what a family spends, and keeps it to its budget.

// maxSpent is the most tokens, or dollars, that one report counts for, so that no sum overflows.
const maxSpent = 1 << 36

func (tx *tx) addSpent(s *session, from provider.Speaker, reported record.Usage) {
	t := tx.thread
	usage := plausible(reported)
	if usage == (record.Usage{}) {
		return
	}
	if n := t.runPayingFor(s, from); n != nil {
		n.run.Usage = n.run.Usage.Plus(usage)
		tx.touch(n.record)
	}
	t.Usage = t.Usage.Plus(usage)
	tx.touch(&t.Thread)
	for above := t.parent; above != nil; above = above.parent {
		above.DelegatedUsage = above.DelegatedUsage.Plus(usage)
		tx.touch(&above.Thread)
	}
	tx.commit.Spent = append(tx.commit.Spent, journal.Spent{Thread: t.ID, Provider: t.Provider, Usage: usage})
}

func plausible(u record.Usage) record.Usage {
	if math.IsNaN(u.CostUSD) {
		u.CostUSD = 0
	}
	return record.Usage{
		InputTokens: min(u.InputTokens, maxSpent), CachedInputTokens: min(u.CachedInputTokens, maxSpent),
		OutputTokens: min(u.OutputTokens, maxSpent), CostUSD: min(u.CostUSD, maxSpent),
	}.Beyond(record.Usage{})
}

// runPayingFor returns the run that a speaker works for, or nil if that is forgotten. A stopped
// turn still counts, since its provider says what it spent only as it confirms.
func (t *thread) runPayingFor(s *session, from provider.Speaker) *node {
	if from.Subagent != "" {
		n := s.subagents[from.Subagent]
		for n != nil && n.run == nil {
			n = n.owner
		}
		return n
	}
	id := s.runOf(from.Run)
	if s.turn != nil && s.turn.ID == id {
		return s.turn
	}
	return t.nodes[id]
}

func (tx *tx) noteContext(context record.Context) {
	t := tx.thread
	if context.Size <= 0 {
		context.Size = t.Context.Size
	}
	context.Used = max(context.Used, 0)
	setField(tx, &t.Thread, &t.Context, context)
}

// noteUnpriced is for a run that has completed. Whether some providers report a cost shows only then.
func (tx *tx) noteUnpriced(s *session, run *record.Run) {
	if tx.family.top().MaxCost > 0 && tx.thread.Usage.CostUSD == 0 && !s.unpriced {
		s.unpriced = true
		tx.notice(run.ID, fmt.Sprintf("%s has reported no cost, so max_cost cannot stop it. Set max_tokens too.", tx.thread.Provider))
	}
}

func (f *family) isOverBudget() bool { return f.top().IsReachedBy(f.top().TotalUsage()) }

func (f *family) describeBudget() string {
	top := f.top()
	spent := top.TotalUsage()
	var parts []string
	if top.MaxTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d tokens", spent.Tokens(), top.MaxTokens))
	}
	if top.MaxCost > 0 {
		parts = append(parts, fmt.Sprintf("$%.6g of $%.6g", spent.CostUSD, top.MaxCost))
	}
	return fmt.Sprintf("the family has reached its budget, with %s: raise that with 'reeve set %s' and --max-tokens or --max-cost",
		strings.Join(parts, " and "), top.Handle())
}

// stopAtBudget ends what is running, and holds what waits. A task whose work is just over ends as its child did, before any above it is cut.
func (d *draft) stopAtBudget() {
	for _, member := range slices.Backward(d.everywhere()) {
		member.concludeTask()
	}
	why := d.family.describeBudget()
	for _, member := range d.everywhere() {
		t := member.thread
		if k := t.task; k != nil && !k.waitsOnlyForAnswers() {
			d.on(t.parent).endTask(k, record.CauseBudget, why)
		}
		member.endSession(record.CauseBudget, why)
		member.holdPersonsRuns(t.queue, record.CauseBudget)
		member.cancelRetry(record.CauseBudget)
	}
}
