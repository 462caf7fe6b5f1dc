package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// These checks hold a sandbox's connections against the requests that the shim makes of them, and the replies that it has been given.

const (
	oneRequestPerHost = "a host is asked about once in a turn"
	cancelled         = "cancel"
)

// standing returns the request that decides a connection, or is to: the one for its host in its turn that still counts.
func (c *connection) standing() *asking {
	for _, r := range c.process.hostRequests {
		if r.what == c.host && r.period == c.period && !r.withdrawn && r.reply != cancelled {
			return r
		}
	}
	return nil
}

// expectRequest notes the request that a new connection should join, or else make.
func (w *world) expectRequest(c *connection) {
	p := c.process
	c.request = c.standing()
	w.reach(connectionsShare, c.request != nil && c.request.reply == "")
	if c.request != nil || p.closed {
		return
	}
	w.reach(hostAskedAgain, slices.ContainsFunc(p.hostRequests, func(r *asking) bool { return r.what == c.host && r.reply == string(record.Allow) }))
	w.reach(dialInGap, w.daemon.dead)
	c.request = &asking{
		made:   made{label: c.label + "-request", process: p, run: p.codec.lastRun, turn: p.codec.turn, offWire: true},
		deed:   deed{kind: record.RequestNetwork, what: c.host, dir: p.launch.Cwd},
		period: c.period,
	}
	p.hostRequests = append(p.hostRequests, c.request)
	w.truth.requests[c.request.label] = c.request
}

// checkHostsAsked holds a batch that is sent for the first time against the requests that are expected, and learns their refs.
func (w *world) checkHostsAsked(p *process, batch link.Batch) {
	for _, event := range batch.Events {
		asked, _ := event.Fact.(provider.Asked)
		if r := p.setup.request; r != nil && asked.Title == r.label {
			r.ref = asked.Ref
		}
		if asked.Host == "" {
			continue
		}
		i := slices.IndexFunc(p.hostRequests, func(r *asking) bool { return r.ref == "" })
		expected := i >= 0 && p.hostRequests[i].what == asked.Host
		w.require(expected, oneRequestPerHost, "%s asked about %s", p.launch.Session, asked.Host)
		if expected {
			p.hostRequests[i].ref = asked.Ref
		}
	}
}

// hostRequestFor returns the truth about a request of kind network that has just been stored. They are stored in the order that they were made.
func (w *world) hostRequestFor(s *stored) *asking {
	session := s
	for !session.is(record.KindSession) {
		session = w.ownerOf(session)
	}
	requests := w.processNamed(session.ID).hostRequests
	return requests[slices.IndexFunc(requests, func(r *asking) bool { return w.labelled[r.label] == nil })]
}

// noteHostReply is for a command that a shim is about to obey.
func (w *world) noteHostReply(p *process, command provider.Command) {
	ref, reply := "", cancelled
	switch command := command.(type) {
	case provider.Answer:
		ref = command.Ref
		reply = string(command.Decision)
	case provider.Cancel:
		ref = command.Ref
	}
	i := slices.IndexFunc(p.hostRequests, func(r *asking) bool { return ref != "" && r.ref == ref && r.reply == "" })
	if i < 0 {
		return
	}
	r := p.hostRequests[i]
	r.reply = reply
	r.written = !r.withdrawn
	w.reach(answerMeetsHangUp, r.withdrawn && reply != cancelled)
	s := w.labelled[r.label]
	w.require(s != nil && storedReply(s) == reply, durableFirst, "the shim was told %q of %v", reply, s)
}

// storedReply is what a request's record implies that its asker is told.
func storedReply(s *stored) string {
	decision := s.asRequest.Decision
	return either(s.Status == record.Withdrawn, cancelled, string(either(decision == record.AllowSession, record.Allow, decision)))
}

func (w *world) checkAdmit(p *process, admit shim.Admit) {
	if admit.Caller == setupCaller {
		p.admitSetup(admit.Allowed)
		return
	}
	c := p.connections[admit.Caller-firstDialer]
	w.require(c.state == waiting, "a connection is answered once", "%s was %s already", c.label, c.state)
	c.state = either(admit.Allowed, admitted, refused)
	w.mix(c.label, string(c.state))
	w.tracef("    %s is %s", c.label, c.state)
	reply := ""
	if c.request != nil {
		reply = c.request.reply
	}
	if admit.Allowed {
		w.reach(admittedInGap, w.daemon.dead)
		w.require(reply == string(record.Allow), "only an allow in its own turn admits a connection", "%s was admitted to %s", c.label, c.host)
	} else {
		w.require(reply == string(record.Deny) || reply == cancelled || p.closed, "no connection is refused without its reason", "%s was", c.label)
	}
}

// checkConnections holds of an open session once all is quiet.
func (w *world) checkConnections(p *process) {
	for _, r := range p.hostRequests {
		s := w.labelled[r.label]
		w.require(s != nil, "no request is lost", "%s was never stored", r.label)
		if s == nil {
			return
		}
		waits := p.waitingFor(r) != nil || r == p.setup.request && p.setup.state == setupAsking
		w.require(s.open() || !waits, "no connection is left waiting", "one waits for %s", s)
		w.require(waits || !s.open(), "a request ends with its last connection", "%s", s)
		w.require(!p.agent.endsRead[r.turn] || !s.open(), "a turn's requests end with it", "%s", s)
		w.reach(hostRequestOutlastsKill, s.open() && w.disk.log[s.versions[0].seq-1].epoch != w.disk.epoch)
	}
}
