package actors

import (
	"maps"
	"slices"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/record"
)

// orphanRounds is how many rounds in a row must miss an owner, among the same actors.
//
// An owner is missing for a good reason if its start or its death is on its way. Whoever
// is above it has, by answering the first round, sent the ledger all that it knew. The
// second round has the ledger act on that, which starts the owner or ends the request;
// and the third allows for an owner that was started and died between two rounds.
const orphanRounds = 3

// auditorActor looks for pending requests that have no living owner, and for shims that have no
// open session. It trusts only the store and the actors that answer it, and goes by order and not by time, so neither a
// slow disk nor a suspended machine can raise a false alarm.
type auditorActor struct {
	auditing    bool
	followingUp bool // this round is not the audit's first

	shims    []listed // as they were before the store was read
	pending  []record.Request
	families map[string]string    // by thread
	awaited  map[string]string    // the threads of the actors that have yet to answer, by actor id
	present  map[string][]string  // the nodes that have answered, by thread
	changing map[string]bool      // the threads in which an actor was found dying
	suspects map[string]suspicion // by request
}

// listed is the shims of one machine.
type listed struct {
	worker   string
	sessions []string
}

type suspicion struct {
	among  string // the nodes that were present
	rounds int
}

// A round is these messages, in this order.
type (
	audit    struct{}
	catchUp  struct{}
	caughtUp struct{}
	stored   struct {
		state record.State
		err   error
	}
	rollCall struct{}
	present  struct {
		pid      *actor.PID
		node     string // empty if it can no longer take an answer
		children []child
	}
	recoverFamily ledger.Place
)

func (s *self) answerRollCall() present {
	if session, is := s.behaviour.(*sessionActor); is && !session.canAnswer() {
		return present{pid: s.Self()}
	}
	children := slices.SortedFunc(maps.Values(s.children), func(a, b child) int { return strings.Compare(a.node, b.node) })
	return present{pid: s.Self(), node: s.node, children: children}
}

func (*auditorActor) start(*self) {}

func (a *auditorActor) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case audit:
		if !a.auditing {
			a.auditing = true
			s.Send(s.ledger, catchUp{})
		}
	case caughtUp:
		a.shims = nil
		for _, worker := range append([]string{""}, s.config.Workers.Present()...) {
			a.shims = append(a.shims, listed{worker, s.shimsOn(worker).List()})
		}
		tree := s.Tree
		s.config.Store.Pending(func(state record.State, err error) { tree.post(tree.auditor, stored{state, err}) })
	case stored:
		a.begin(s, mail)
	case present:
		thread, awaited := a.awaited[mail.pid.Id]
		if !awaited {
			return // its Terminated has overtaken this
		}
		a.present[thread] = append(a.present[thread], mail.node)
		for _, c := range mail.children {
			if a.families[c.at.Thread] != "" {
				a.call(s, c.pid, c.at.Thread)
			}
		}
		s.Unwatch(mail.pid)
		a.heardFrom(s, mail.pid)
	case *actor.Terminated:
		if thread, awaited := a.awaited[mail.Who.Id]; awaited {
			a.changing[thread] = true
			a.heardFrom(s, mail.Who)
		}
	}
}

func (a *auditorActor) begin(s *self, read stored) {
	if read.err != nil {
		s.config.Logger.Error("the auditor cannot read the store", "error", read.err)
	} else {
		a.endStrays(s, read.state.Sessions)
	}
	a.pending = slices.DeleteFunc(read.state.Requests, func(r record.Request) bool { return !r.Blocking })
	if len(a.pending) == 0 {
		*a = auditorActor{}
		return
	}
	a.families = map[string]string{}
	a.awaited = map[string]string{}
	a.present = map[string][]string{}
	a.changing = map[string]bool{}
	for _, thread := range read.state.Threads {
		a.families[thread.ID] = thread.FamilyID()
	}
	a.call(s, s.Parent(), "")
}

// endStrays needs no second look. A session is stored before its shim starts, and never opens again.
func (a *auditorActor) endStrays(s *self, live []record.Session) {
	type placed struct{ worker, session string }
	isOpen := map[placed]bool{}
	for _, session := range live {
		isOpen[placed{session.Worker, session.ID}] = !session.IsClosed()
	}
	for _, machine := range a.shims {
		for _, session := range machine.sessions {
			if !isOpen[placed{machine.worker, session}] {
				s.shimsOn(machine.worker).End(session, nil)
			}
		}
	}
}

func (a *auditorActor) call(s *self, pid *actor.PID, thread string) {
	a.awaited[pid.Id] = thread
	s.Watch(pid) // one that is stopping does not answer
	s.Send(pid, rollCall{})
}

func (a *auditorActor) heardFrom(s *self, pid *actor.PID) {
	delete(a.awaited, pid.Id)
	if len(a.awaited) > 0 {
		return
	}
	recovered := map[string]bool{}
	for _, r := range a.concludeRound() {
		s.config.Logger.Error("a request is orphaned", "request", r.ID, "owner", r.Owner, "thread", r.Thread)
		s.config.Observer.Orphaned(r)
		if family := a.families[r.Thread]; !recovered[family] {
			recovered[family] = true
			s.Send(s.ledger, recoverFamily{Family: family, Thread: r.Thread})
		}
	}
	if a.auditing {
		s.Send(s.ledger, catchUp{})
	}
}

// concludeRound returns the requests that this round has shown to be orphans, and ends the audit unless it needs another.
func (a *auditorActor) concludeRound() (orphans []record.Request) {
	among := map[string]string{}
	for thread, nodes := range a.present {
		slices.Sort(nodes)
		among[thread] = strings.Join(nodes, " ")
	}
	before := a.suspects
	again := false
	a.suspects = map[string]suspicion{}
	for _, r := range a.pending {
		last, wasSuspect := before[r.ID]
		_, alive := slices.BinarySearch(a.present[r.Thread], r.Owner)
		switch {
		case last.rounds >= orphanRounds:
			a.suspects[r.ID] = last // it is dealt with once
			continue
		case alive || a.changing[r.Thread]:
			continue
		case last.among != among[r.Thread]:
			last = suspicion{among: among[r.Thread]}
		}
		last.rounds++
		a.suspects[r.ID] = last
		// A first suspicion is followed up at once. One that has had to start over waits for the next audit, and so does
		// one that a follow-up raises: on a busy daemon each round has some, and the audit would never end.
		switch {
		case last.rounds == orphanRounds:
			orphans = append(orphans, r)
		case last.rounds > 1, !wasSuspect && !a.followingUp:
			again = true
		}
	}
	a.auditing = again
	a.followingUp = again
	return orphans
}
