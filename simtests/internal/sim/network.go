package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file is what a script can have an agent do with the way out of its sandbox.

// firstDialer keeps the shim's names for connections apart from those for calls of tools.
const firstDialer shim.CallerID = 1 << 32

// connection is the truth about one that an agent has opened.
type connection struct {
	label   string
	process *process
	caller  shim.CallerID
	host    string
	period  int     // the codec's, when it was opened
	request *asking // that it waits for, or waited for
	state   connectionState
}

type connectionState string

const (
	waiting  connectionState = "waiting"
	admitted connectionState = "admitted"
	refused  connectionState = "refused"
	hungUp   connectionState = "hung up"
)

func defineNetworkVerbs(define func(string, action)) {
	// To a paused shim, a connection is one that comes once it continues.
	define("agent dials CONNECTION to HOST", func(w *world, m *move) bool {
		p := w.processOf(m)
		possible := p != nil && p.running() && p.launch.Confinement.Sandbox && !p.shim.paused && !p.codec.panicked
		if possible {
			p.dial(m.args[0], m.args[1])
		}
		return possible
	})
	define("agent hangs up CONNECTION", func(w *world, m *move) bool {
		c := w.truth.connections[m.args[0]]
		possible := c != nil && c.state == waiting && !c.process.shim.paused
		if possible {
			c.hangUp()
		}
		return possible
	})
}

func (p *process) dial(label, host string) {
	c := &connection{label: label, process: p, caller: firstDialer + shim.CallerID(len(p.connections)), host: host, period: p.codec.period, state: waiting}
	p.connections = append(p.connections, c)
	p.w.truth.connections[label] = c
	p.w.expectRequest(c)
	subject := placeOf(p.launch.Cwd)
	subject.Host = host
	subject.Whole = true
	p.shim.step(shim.Dialed{Caller: c.caller, Subject: subject})
}

func (c *connection) hangUp() {
	c.state = hungUp
	if r := c.request; r != nil && r.reply == "" {
		r.withdrawn = c.process.waitingFor(r) == nil
		c.process.w.reach(hangUpLeavesRequest, !r.withdrawn && c.process.running())
	}
	c.process.shim.step(shim.HungUp{Caller: c.caller})
}

// waitingFor returns a connection that waits for a request, or for any if that is nil.
func (p *process) waitingFor(r *asking) *connection {
	if i := slices.IndexFunc(p.connections, func(c *connection) bool { return c.state == waiting && (r == nil || c.request == r) }); i >= 0 {
		return p.connections[i]
	}
	return nil
}
