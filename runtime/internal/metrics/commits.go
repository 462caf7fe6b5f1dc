package metrics

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Committing is told of a commit just before the store is.
func (m *Metrics) Committing(commit *journal.Commit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commits = append(m.commits, m.config.Now())
	m.expect(&commit.State)
}

// expect makes room to note that requests were sent. A client can have one a moment before Committed is told.
func (m *Metrics) expect(state *record.State) {
	for _, r := range state.Requests {
		if _, known := m.sent[r.ID]; !known && r.Live() {
			m.sent[r.ID] = false
		}
	}
}

// Committed is told of each commit once it is durable, in order.
func (m *Metrics) Committed(commit *journal.Commit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commitTime.Observe(m.config.Now().Sub(m.commits[0]).Seconds())
	m.commits = m.commits[1:]
	m.account(&commit.State)
	for _, spent := range commit.Spent {
		m.count(spent)
	}
	// A deleted thread's last changes are not stored.
	for _, thread := range commit.Deleted {
		m.forgetThread(thread)
		m.workers.forget(thread)
	}
}

func (m *Metrics) count(spent journal.Spent) {
	m.tokens.WithLabelValues(spent.Provider, "input").Add(float64(max(spent.InputTokens-spent.CachedInputTokens, 0)))
	m.tokens.WithLabelValues(spent.Provider, "cached_input").Add(float64(spent.CachedInputTokens))
	m.tokens.WithLabelValues(spent.Provider, "output").Add(float64(spent.OutputTokens))
	m.cost.WithLabelValues(spent.Provider).Add(spent.CostUSD)
}

// LiveRecords counts the open sessions and subagents, and the requests that wait.
func (m *Metrics) LiveRecords() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.sessionOf) + len(m.subagents) + len(m.requests)
}

// Stalled returns how long the oldest commit that is not yet durable has waited.
func (m *Metrics) Stalled() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.commits) == 0 {
		return 0
	}
	return m.config.Now().Sub(m.commits[0])
}

func (m *Metrics) account(state *record.State) {
	for i := range state.Requests {
		m.accountFor(&state.Requests[i])
	}
	for _, s := range state.Subagents {
		if m.subagents[s.ID] && s.Cause == record.CauseStale {
			m.staleSubagents.Inc()
		}
		m.subagents[s.ID] = true
		if s.IsClosed() {
			delete(m.subagents, s.ID)
		}
	}
	for _, task := range state.Tasks {
		m.owedTo[task.ID] = task.Thread
		if task.Delivery != record.Owed {
			delete(m.owedTo, task.ID)
		}
	}
	for _, s := range state.Sessions {
		m.accountForSession(s)
	}
}

func (m *Metrics) accountForSession(s record.Session) {
	delete(m.detached, s.Thread)
	if s.Detached && s.Worker == "" {
		m.detached[s.Thread] = true
	}
	m.workers.account(s)
	if !s.IsClosed() {
		m.sessionOf[s.Thread] = s.ID
		return
	}
	m.forgetAnswers(s.Thread)
	if m.sessionOf[s.Thread] != s.ID {
		return
	}
	delete(m.sessionOf, s.Thread)
	if s.Killed {
		m.killedSessions.Inc()
	}
	if s.Cause == record.CauseWorkerLost {
		m.workers.lostSessions.Inc()
	}
}
