package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// codec keeps the contract of provider.Codec over a wire on which a line is only
// a number. It also stands where the checkers see all that Reeve tells a provider.
type codec struct {
	process  *process
	commands []sent
	events   []said

	trapped, panicked bool            // it panics on the next line or command
	turn              string          // the agent's name for the turn that is under way, as far as has been read
	period            int             // counts the beginnings and ends of turns, likewise
	lastRun           string          // whose an event is that names no turn; "" after a turn of the agent's own
	prompted          map[string]bool // by run
	interrupted       map[string]bool

	provoked     bool // that turn is the agent's reaction to a Stop
	provocations int  // such turns that no run has been matched with
}

// sent is a command on the wire.
type sent struct {
	provider.Command
	turn    string  // that an Interrupt is for
	request *asking // that an Answer or Cancel is for
}

// said is an event on the wire.
type said struct {
	provider.Event
	turn    string
	request *asking
	spawned *subagent
}

var (
	garbage    = []byte("garbage")
	errGarbage = errors.New("not a number")
)

func lineFor(index int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(index)) }
func indexIn(line []byte) int  { return int(binary.BigEndian.Uint32(line)) }

func (c *codec) Encode(command provider.Command) provider.Step {
	p := c.process
	c.springTrap()
	out := sent{Command: command}
	switch command := command.(type) {
	case provider.Answer:
		out.request = p.agent.decoded[command.Ref]
	case provider.Cancel:
		out.request = p.agent.decoded[command.Ref]
	}
	p.w.checkTold(p, out)

	switch command := command.(type) {
	case provider.Prompt:
		p.w.reach(promptMeetsOwnTurn, c.turn != "")
		c.enter(command.Run)
		c.lastRun = command.Run
		c.prompted[command.Run] = true
		c.provoked = false
	case provider.Steer:
		if c.turn == "" {
			return provider.Step{}
		}
		out.turn = c.turn
	case provider.Interrupt:
		c.interrupted[command.Run] = true
		out.turn = c.turn
		if c.turn == "" {
			p.w.reach(stopMeetsTurnEnd, true)
			return provider.Step{}
		}
	}
	if out.request != nil && out.request.withdrawalRead {
		p.w.reach(answerMeetsWithdrawal, true)
		return provider.Step{}
	}
	c.commands = append(c.commands, out)
	return provider.Step{Lines: [][]byte{lineFor(len(c.commands) - 1)}}
}

func (c *codec) Decode(line []byte) (provider.Step, error) {
	c.springTrap()
	if len(line) == len(garbage) {
		return provider.Step{}, errGarbage
	}
	in := c.events[indexIn(line)]
	switch fact := in.Fact.(type) {
	case nil:
		return provider.Step{}, nil
	case provider.TurnStarted:
		if c.turn == "" {
			c.enter(in.turn)
			c.lastRun = ""
			c.provoked = fact.Provoked
			if fact.Provoked {
				c.provocations++
			}
		}
	case provider.TurnEnded:
		if in.turn == c.turn {
			c.enter("")
			c.process.agent.endsRead[in.turn] = true
		} else if in.From.Run == "" {
			return c.overlapEnded(in.turn), nil
		}
	case provider.Asked:
		c.process.agent.decoded[fact.Ref] = in.request
		in.request.run, in.request.turn = c.runOf(in.From), either(in.From == provider.Speaker{}, in.turn, "")
	case provider.SubagentStarted:
		in.spawned.run = c.runOf(in.From)
		c.process.agent.announced[fact.Ref] = in.spawned
	case provider.Withdrew:
		in.request.withdrawalRead = true
	}
	if usage, _ := usageIn(in.Fact); usage != (record.Usage{}) {
		c.process.reports = append(c.process.reports, report{Usage: usage})
	}
	if s := c.process.agent.announced[in.From.Subagent]; s != nil {
		s.spoke = c.process.w.now
	}
	if c.process.w.options.Trace {
		c.process.w.tracef("    read from the provider: %s", in)
	}
	return provider.Step{Events: []provider.Event{in.Event}}, nil
}

// enter begins a turn, or for "" the time between two.
func (c *codec) enter(turn string) {
	if turn != c.turn {
		c.turn = turn
		c.period++
	}
}

// overlapEnded is for the end of a turn of the agent's own that has become part of ours, or for a repeated end.
func (c *codec) overlapEnded(turn string) (step provider.Step) {
	for _, r := range c.process.agent.requests {
		if r.turn == turn && r.told == 0 && !r.withdrawn {
			r.withdrawn = true
			r.withdrawalRead = true
			step.Emit(provider.Speaker{}, provider.Withdrew{Ref: r.ref})
		}
	}
	return step
}

func (s said) String() string {
	text := strings.TrimPrefix(fmt.Sprintf("%T", s.Fact), "provider.")
	switch {
	case s.request != nil:
		return text + " " + s.request.label
	case s.spawned != nil:
		return text + " " + s.spawned.label
	}
	return strings.TrimSpace(text + " " + s.From.Subagent)
}

func (c *codec) springTrap() {
	if c.trapped {
		c.panicked = true
		c.process.w.reach(codecPanics, true)
		panic(injected)
	}
}

// runOf returns the run that an event must be taken for, or "" if the checkers cannot know.
func (c *codec) runOf(from provider.Speaker) string {
	if from == (provider.Speaker{}) {
		return c.lastRun
	}
	return from.Run
}
