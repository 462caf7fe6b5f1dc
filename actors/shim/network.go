package shim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file makes requests of a sandbox's connections. One program opens many, so all that are for one host
// share a request, and its answer stands for the rest of the turn.

const (
	// maxWaitingHosts is how many may be asked about at once. A connection to any other is refused.
	maxWaitingHosts = 64
	// maxAnsweredHosts is how many answers are kept for one turn. Any other host is asked about for each connection.
	maxAnsweredHosts = 1000

	// hostRef begins the refs of these requests, and no codec's.
	hostRef = "host/"
)

type network struct {
	asked   uint64
	waiting []*waitingHost

	turn    turn
	answers map[string]bool // by host, whether it is allowed in that turn
}

// turn is one turn, or else the time from its end to the next, in which a background job may still connect.
type turn struct {
	run      string
	underWay bool
}

func (m *Machine) turn() turn { return turn{run: m.run, underWay: m.inTurn} }

type waitingHost struct {
	ref, host string
	turn      turn
	callers   []CallerID
}

func (m *Machine) dial(dialed Dialed) {
	n := &m.network
	if n.turn != m.turn() || n.answers == nil {
		n.turn = m.turn()
		n.answers = map[string]bool{}
	}
	allowed, isAnswered := n.answers[dialed.Subject.Host]
	i := slices.IndexFunc(n.waiting, func(w *waitingHost) bool { return w.host == dialed.Subject.Host && w.turn == n.turn })
	switch {
	case isAnswered:
		m.do(Admit{Caller: dialed.Caller, Allowed: allowed})
	case i >= 0:
		n.waiting[i].callers = append(n.waiting[i].callers, dialed.Caller)
	case m.ending || len(n.waiting) >= maxWaitingHosts || !m.spool.hasRoom(false):
		m.do(Admit{Caller: dialed.Caller})
	default:
		m.askAboutHost(dialed)
	}
}

func (m *Machine) askAboutHost(dialed Dialed) {
	host := dialed.Subject.Host
	m.ask(&waitingHost{host: host, turn: m.turn(), callers: []CallerID{dialed.Caller}}, provider.Asked{
		Subject: dialed.Subject, Scopes: []string{hostRef + host}, Ask: record.Ask{
			Kind: record.RequestNetwork, Title: "connect to " + host, Host: host, Covers: "connections to " + host,
			Decisions: []record.Decision{record.Allow, record.AllowSession, record.Deny},
		},
	})
}

// ask also serves the request for a worktree's setup, which has no host.
func (m *Machine) ask(w *waitingHost, asked provider.Asked) {
	m.network.asked++
	w.ref = fmt.Sprint(hostRef, m.network.asked)
	m.network.waiting = append(m.network.waiting, w)
	asked.Ref = w.ref
	m.report(asked)
}

// ownAnswerIn reports false for a command that is the provider's. A Cancel is an answer with no decision.
func ownAnswerIn(command provider.Command) (answer provider.Answer, isOwn bool) {
	switch command := command.(type) {
	case provider.Answer:
		answer = command
	case provider.Cancel:
		answer.Ref = command.Ref
	}
	return answer, strings.HasPrefix(answer.Ref, hostRef)
}

func (m *Machine) admitWaiting(number uint64, answer provider.Answer) {
	n := &m.network
	i := slices.IndexFunc(n.waiting, func(w *waitingHost) bool { return w.ref == answer.Ref })
	m.report(provider.Wrote{Command: number, Moot: i < 0})
	if i < 0 {
		return
	}
	w := n.waiting[i]
	allowed := answer.Decision == record.Allow
	n.waiting = slices.Delete(n.waiting, i, i+1)
	if answer.Decision != "" && w.host != "" && w.turn == n.turn && len(n.answers) < maxAnsweredHosts {
		n.answers[w.host] = allowed
	}
	for _, caller := range w.callers {
		m.do(Admit{Caller: caller, Allowed: allowed})
	}
}

// abandonDial withdraws a request once no connection waits for it.
func (m *Machine) abandonDial(caller CallerID) {
	n := &m.network
	i := slices.IndexFunc(n.waiting, func(w *waitingHost) bool { return slices.Contains(w.callers, caller) })
	if i < 0 {
		return
	}
	w := n.waiting[i]
	w.callers = slices.DeleteFunc(w.callers, func(other CallerID) bool { return other == caller })
	if len(w.callers) == 0 {
		n.waiting = slices.Delete(n.waiting, i, i+1)
		m.report(provider.Withdrew{Ref: w.ref})
	}
}
