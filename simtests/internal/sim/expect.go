package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// expect checks facts about a subject. Commas join facts that must all hold, and "or" joins such groups.
func (w *world) expect(m *move) bool {
	facts := w.factsOf(m, m.args[0])
	holds := slices.ContainsFunc(strings.Split(m.args[1], " or "), func(group string) bool {
		return !slices.ContainsFunc(strings.Split(group, ","), func(fact string) bool { return !slices.Contains(facts, strings.TrimSpace(fact)) })
	})
	w.require(holds, "a scenario's expectations hold", "line %d: %s\nbut the facts are: %s", m.line, m.Step, strings.Join(facts, ", "))
	return true
}

func (w *world) factsOf(m *move, subject string) []string {
	if c := w.client(subject); c != nil {
		return c.facts()
	}
	if c := w.truth.connections[subject]; c != nil {
		return []string{string(c.state)}
	}
	if k := w.worker(subject); k != nil {
		return []string{either(k.row == nil, "removed", string(w.daemon.known.of(subject).Status))}
	}
	switch subject {
	case "rules":
		return append(ruleFacts("have", w.disk.rules), fmt.Sprintf("are %d", len(w.disk.rules)))
	case "daemon":
		return []string{either(w.daemon.dead, "down", "up")}
	case "person", "call":
		return []string{w.person.orders[len(w.person.orders)-1].outcome()}
	case "provider":
		return w.providerFacts(m)
	}
	s := w.find(m, subject)
	switch {
	case s == nil:
		return []string{"not stored"}
	case s.gone != 0:
		return []string{"deleted"}
	}
	facts := []string{string(s.Status)}
	if s.Cause != "" {
		facts = append(facts, "cause "+string(s.Cause))
	}
	if owner := w.ownerOf(s); owner != nil {
		facts = append(facts, "owned by "+cmp.Or(owner.label, "session"))
	}
	if s.IsClosed() {
		facts = append(facts, w.closedTogether(s)...)
	}
	return append(facts, w.particularFacts(s)...)
}

func (w *world) closedTogether(s *stored) (facts []string) {
	for _, other := range w.disk.ofFamily[w.disk.familyOf(s.Thread)] {
		if other != s && other.label != "" && other.ClosedAt.Equal(s.ClosedAt) {
			facts = append(facts, "closed with "+other.label)
		}
	}
	return facts
}

func (w *world) particularFacts(s *stored) (facts []string) {
	switch r := s.current.(type) {
	case record.Thread:
		facts = append(facts, fmt.Sprintf("%d pending", r.PendingRequests), offers(r.Actions),
			either(r.Settled, "settled", "not settled"), either(r.SnoozedUntil.IsZero(), "not snoozed", "snoozed"),
			either(r.Archived, "archived", "not archived"), "mode "+string(cmp.Or(r.AppliedMode, r.Mode)), either(r.QueueHeld, "held", "not held"),
			either(r.Worktree.SetUp, "set up", "not set up"), changesFact(r.Changes))
		facts = append(facts, spentFact(r.Usage), fmt.Sprintf("%d spent beneath", tokensIn(r.DelegatedUsage)), fmt.Sprintf("context %d of %d", r.Context.Used, r.Context.Size),
			either(r.RateLimit.Reached, "rate-limited", "not rate-limited"), "outside: "+cmp.Or(string(r.Outside), "no"), "named "+cmp.Or(r.Name, "nothing"),
			either(r.Unread, "unread", "read"), "last ran "+cmp.Or(w.name(r.LastRun.ID), "nothing"),
			"at "+cmp.Or(r.Worker, record.LocalWorker), either(r.WorkerAway, "waits for its worker", "waits for no worker"))
	case record.Session:
		facts = append(facts, either(r.Busy, "busy", "not busy"), either(r.Detached, "detached", "not detached"))
	case record.Task:
		facts = append(facts, offers(r.Actions), string(r.Delivery), fmt.Sprintf("heard %d times", len(w.truth.told[s.ID])))
		facts = append(facts, either(r.Error == "", "has no error", "has an error"), changesFact(r.Changes), either(r.WakeError == "", "not stalled", "stalled"))
		if r.DeliveredTo != "" {
			facts = append(facts, "delivered to "+w.name(r.DeliveredTo))
		}
		if r.Result != "" {
			facts = append(facts, "has the result of "+w.ownerOf(w.disk.records[r.ResultItem]).label)
		}
	case record.Run:
		facts = append(facts, offers(r.Actions), "a run", heardFact(w.truth.heard[r.Prompt]),
			either(r.HeldBy == "", "not held", "held by "+string(r.HeldBy)), either(r.Usage == record.Usage{}, "has no usage", "has usage"),
			spentFact(r.Usage), either(r.ResumesAt.IsZero(), "has no time", "has a time"), "fell back to "+cmp.Or(r.FallbackModel, "nothing"))
		facts = append(facts, w.reviewFacts(r)...)
		if strings.Contains(r.Error, lastWords) {
			facts = append(facts, "quotes stderr")
		}
		if r.Result != "" {
			facts = append(facts, "has a result")
		}
	case record.Subagent:
		facts = append(facts, offers(r.Actions), either(w.truth.subagents[s.label].stopped, "told to stop", "not told to stop"))
	case record.Item:
		facts = append(facts, "an item", heardFact(w.truth.heard[s.label]))
	case record.Request:
		wasPending := slices.ContainsFunc(s.versions, func(v version) bool { return v.record.Live() })
		facts = append(facts, either(wasPending, "was pending", "never pending"))
		if s.isQuestion() || s.isTrust() {
			break
		}
		facts = slices.Concat(facts, ruleFacts("proposes", r.Proposed), ruleFacts("names", r.Rules))
		facts = append(facts, "provider got "+cmp.Or(w.truth.requests[s.label].reply, "nothing"))
		if r.Status == record.Answered {
			facts = append(facts, fmt.Sprintf("%s by %s", r.Decision, r.AnsweredBy), either(r.Delivered != nil && *r.Delivered, "delivered", "not delivered"))
		}
	}
	return facts
}

func (w *world) reviewFacts(run record.Run) []string {
	var sharers []string
	for _, thread := range run.Changes.SharedWith {
		sharers = append(sharers, w.name(thread))
	}
	told := 0
	for _, n := range w.truth.news[run.Thread] {
		if n.heardIn != nil && n.heardIn.ID == run.ID {
			told++
		}
	}
	return []string{
		changesFact(run.Changes), either(sharers == nil, "not shared", "shared with "+strings.Join(sharers, " ")), fmt.Sprintf("told %d news", told),
		either(run.Before.Tree != "" && run.After.Tree != "", "has checkpoints", "lacks a checkpoint"),
	}
}

func spentFact(u record.Usage) string { return fmt.Sprintf("spent %d", tokensIn(u)) }

func changesFact(c record.Changes) string {
	return either(c.Error != "", "has no diff", "changed "+cmp.Or(strings.Join(c.Paths, " "), "nothing"))
}

func (w *world) providerFacts(m *move) []string {
	latest, launches := w.processOf(m), 0
	if latest == nil {
		return []string{"never launched"}
	}
	for _, p := range w.processes {
		if p.launch.Thread == latest.launch.Thread {
			launches++
		}
	}
	return []string{
		either(latest.gone, "gone", "alive"), either(latest.agent.resumed, "resumed", "began afresh"),
		either(latest.agent.turn == "", "between turns", "in a turn"), fmt.Sprintf("launch %d", launches),
		either(latest.launch.Trusted, "trusted", "not trusted"), either(latest.shim.listed, "not swept up", "swept up"),
		either(latest.launch.Confinement.Sandbox, "sandboxed", "not sandboxed"), either(latest.launch.Confinement.NoWrites, "cannot write", "can write"),
		either(latest.agent.forked, "forked", "not forked"), either(latest.started, "started", "not started"),
	}
}

func (c *streamClient) facts() []string {
	var cards []string
	for _, r := range c.view.State().Requests {
		if r.Live() {
			cards = append(cards, r.Title)
		}
	}
	slices.Sort(cards)
	return []string{
		either(c.view.Live(), "live", "not live"), "shows " + cmp.Or(strings.Join(cards, " "), "nothing"),
		fmt.Sprintf("snapshot %d", c.snapshots),
	}
}

func ruleFacts(verb string, rules []record.Rule) (facts []string) {
	for _, rule := range rules {
		facts = append(facts, verb+" "+rule.String())
	}
	return either(facts == nil, []string{verb + " nothing"}, facts)
}

func offers(actions []record.Action) string {
	return "offers " + cmp.Or(strings.Trim(fmt.Sprint(actions), "[]"), "nothing")
}

func heardFact(times int) string { return either(times == 0, "never heard", "heard") }

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
