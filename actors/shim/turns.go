package shim

import (
	"bytes"
	"fmt"
	"maps"
	"runtime/debug"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
)

// This file is the provider's side: commands into its codec, and events out of it.

const (
	// maxGarbageNotices is how many unreadable lines of one session are noted in the timeline.
	maxGarbageNotices = 10
	// garbageSample is how much of such a line is quoted, in bytes.
	garbageSample = 120
)

// start is where the start of a subagent stands among them all, and in the spool.
type start struct{ ordinal, batch uint64 }

// apply skips a command that an earlier link has brought. Its report is then in the spool, or still to come.
func (m *Machine) apply(command link.Command) {
	if command.Number <= m.applied {
		return
	}
	m.applied = command.Number
	isHeld := m.holdForCheckpoint(command)
	if !isHeld {
		m.passOn(command)
	}
}

func (m *Machine) passOn(command link.Command) {
	if m.overtaken(command) {
		m.report(provider.Wrote{Command: command.Number, Moot: true})
		return
	}
	if answer, isOwn := ownAnswerIn(command.Command); isOwn {
		m.admitWaiting(command.Number, answer)
		return
	}
	if prompt, isPrompt := command.Command.(provider.Prompt); isPrompt {
		m.run = prompt.Run
		m.inTurn = true
	}
	m.encode(command.Command, Write{Command: command.Number, UntilRead: command.UntilRead})
}

// overtaken reports whether a command would hit something that the provider has
// begun since the ledger decided it: a turn of its own, or a subagent's restart.
func (m *Machine) overtaken(command link.Command) bool {
	switch c := command.Command.(type) {
	case provider.Steer:
		return c.Run != m.run
	case provider.Interrupt:
		return c.Run != m.run
	case provider.StopSubagent:
		return m.announced[c.Ref].ordinal > command.Starts
	}
	return false
}

// acknowledge forgets what is stored. An Ack follows every command that was decided without knowing of it.
func (m *Machine) acknowledge(cursor uint64) {
	m.spool.forget(cursor)
	maps.DeleteFunc(m.announced, func(_ string, s start) bool { return s.batch <= cursor })
}

func (m *Machine) encode(command provider.Command, write Write) {
	if m.codec == nil || m.ending {
		return
	}
	defer m.containPanic()
	step := m.codec.Encode(command)
	if len(step.Lines) == 0 && write.Command != 0 {
		m.report(provider.Wrote{Command: write.Command, Moot: true})
	}
	m.takeStep(step, write, 0)
}

func (m *Machine) read(lines [][]byte) {
	m.reading = false
	if m.codec == nil || m.ending {
		return
	}
	defer m.containPanic()
	for _, line := range lines {
		step, err := m.codec.Decode(line)
		if err != nil {
			m.noteGarbage(line)
		}
		m.takeStep(step, Write{}, len(line))
	}
}

// containPanic keeps the shim alive to say what happened, and to end the provider when it is told to.
func (m *Machine) containPanic() {
	if reason := recover(); reason != nil {
		m.codec = nil
		m.report(provider.Panicked{Reason: fmt.Sprint(reason), Stack: string(debug.Stack())})
	}
}

func (m *Machine) noteGarbage(line []byte) {
	m.garbage++
	if m.garbage > maxGarbageNotices {
		return
	}
	text := fmt.Sprintf("Skipped a line that is not part of the provider's protocol: %q",
		bytes.TrimSpace(line[:min(len(line), garbageSample)]))
	if m.garbage == maxGarbageNotices {
		text += ". Further ones will not be noted."
	}
	m.report(provider.Notice{Text: text})
}

func (m *Machine) takeStep(step provider.Step, write Write, lineSize int) {
	if len(step.Lines) > 0 {
		write.Lines = step.Lines
		m.do(write)
	}
	for _, event := range step.Events {
		m.emit(event, lineSize/len(step.Events))
	}
}

// report emits a fact of the shim's own.
func (m *Machine) report(fact provider.Fact) { m.emit(provider.Event{Fact: fact}, 0) }

// emit names an event's turn here, where the order of prompts and output is
// known. By the time the ledger sees the event, it may have started the next.
func (m *Machine) emit(event provider.Event, lineSize int) {
	switch fact := event.Fact.(type) {
	case provider.TurnStarted:
		if m.inTurn {
			return
		}
		m.run = m.config.NewRunID()
		m.inTurn = true
		if m.checkpoints.areTaken && len(m.checkpoints.held) == 0 {
			m.checkpointStart(m.run)
		}
	case provider.TurnEnded:
		m.inTurn = m.inTurn && event.From.Run != "" && event.From.Run != m.run
		if !m.inTurn && m.checkpoints.open == m.run {
			m.checkpointEnd()
		}
	case provider.Broken:
		event.Fact = provider.Failed{Error: fact.Error, Stderr: m.config.Stderr()}
	case provider.Unresumable:
		event.Fact = provider.Failed{Error: fact.Error, Stderr: m.config.Stderr(), Unresumable: true}
	}
	if event.From.Subagent != "" {
		event.From.Run = ""
	} else if event.From.Run == "" {
		event.From.Run = m.run
	}
	m.spool.push(event, lineSize)
	if started, isStart := event.Fact.(provider.SubagentStarted); isStart {
		m.starts++
		m.announced[started.Ref] = start{ordinal: m.starts, batch: m.spool.last()}
	}
}
