package shim

import (
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file brackets each turn with two checkpoints. The prompt waits for the first, and the news of
// the turn's end for the second. So whatever a person changes before or after a run is no part of it.

type checkpoints struct {
	areTaken bool
	held     []link.Command // a prompt that waits for one, and its steers
	open     string         // the turn that is owed its second
	pending  int            // that the host is taking
}

// holdForCheckpoint reports whether a command must wait.
func (m *Machine) holdForCheckpoint(command link.Command) bool {
	c := &m.checkpoints
	switch told := command.Command.(type) {
	case provider.Prompt:
		if c.areTaken && m.codec != nil && !m.ending {
			m.checkpointStart(told.Run)
			c.held = []link.Command{command}
			return true
		}
	case provider.Steer:
		if c.holds(told.Run) {
			c.held = append(c.held, command)
			return true
		}
	case provider.Interrupt:
		if c.holds(told.Run) {
			m.releaseHeld() // a Stop does not wait for the disk
		}
	}
	return false
}

func (c *checkpoints) holds(run string) bool {
	return len(c.held) > 0 && c.held[0].Command.(provider.Prompt).Run == run
}

func (m *Machine) releaseHeld() {
	held := m.checkpoints.held
	m.checkpoints.held = nil
	for _, command := range held {
		m.passOn(command)
	}
}

func (m *Machine) checkpointStart(run string) {
	m.checkpoints.open = run
	m.checkpoints.pending++
	m.do(Checkpoint{Run: run})
}

// checkpointEnd has all that is emitted from now on wait behind it.
func (m *Machine) checkpointEnd() {
	c := &m.checkpoints
	if c.open == "" {
		return
	}
	c.pending++
	m.spool.reserve()
	m.do(Checkpoint{Run: c.open, Ends: true})
	c.open = ""
}

func (m *Machine) checkpointed(taken Checkpointed) {
	m.checkpoints.pending--
	event := provider.Event{From: provider.Speaker{Run: taken.Run}, Fact: taken.Checkpointed}
	if taken.Ends {
		m.spool.fillReserved(event)
		return
	}
	m.spool.pushBeforeReserved(event) // its turn may be over already
	if m.checkpoints.holds(taken.Run) {
		m.releaseHeld()
	}
}
