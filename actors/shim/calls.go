package shim

import (
	"encoding/json"
	"slices"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file carries the provider's calls of Reeve's tools.

// maxCalls is how many may wait for their results at once.
const maxCalls = 256

var tooManyCalls = json.RawMessage(`{"code":"limit_reached","detail":"too many calls are waiting for their results: try again when one has returned"}`)

type call struct {
	link.Call
	caller CallerID
	after  uint64 // the last batch when it was made
	sent   bool   // on the present link
}

func (m *Machine) call(called Called) {
	if len(m.calls) >= maxCalls {
		m.do(Reply{Caller: called.Caller, Content: tooManyCalls, Failed: true})
		return
	}
	m.lastCall++
	m.calls = append(m.calls, &call{
		Call:   link.Call{Number: m.lastCall, Run: m.run, Tool: called.Tool, Arguments: called.Arguments},
		caller: called.Caller, after: m.spool.last(),
	})
}

// sendCalls holds a call back until the ledger knows all that the provider did before it.
func (m *Machine) sendCalls() {
	for _, c := range m.calls {
		if !c.sent && c.after <= m.spool.stored {
			c.sent = true
			m.send(c.Call)
		}
	}
}

// hangUp forgets a call. One that no daemon has had is then never carried out, so its caller can safely repeat it.
func (m *Machine) hangUp(caller CallerID) {
	c := m.takeCall(func(c *call) bool { return c.caller == caller })
	if c != nil && c.sent && m.attached {
		m.send(link.HungUp{Call: c.Number})
	}
}

func (m *Machine) answerCall(result link.Result) {
	c := m.takeCall(func(c *call) bool { return c.Number == result.Call })
	if c == nil {
		return
	}
	if result.Task != "" {
		m.emit(provider.Event{From: provider.Speaker{Run: c.Run}, Fact: provider.Collected{Task: result.Task}}, 0)
	}
	m.do(Reply{Caller: c.caller, Content: result.Content, Failed: result.Failed})
}

func (m *Machine) takeCall(matches func(*call) bool) *call {
	i := slices.IndexFunc(m.calls, matches)
	if i < 0 {
		return nil
	}
	c := m.calls[i]
	m.calls = slices.Delete(m.calls, i, i+1)
	return c
}
