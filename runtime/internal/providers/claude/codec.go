// Package claude is the codec for Claude Code's stream-json mode and its control protocol.
//
// It holds Claude's quirks, and the arguments that they depend on. In this package
// a turn is Claude's, of which a run may span several, and a task is Claude's too:
// a subagent, a shell or anything else that it keeps track of.
package claude

import (
	"errors"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type object = map[string]any

var (
	// mainAgent speaks for the latest run: Claude has one turn at a time, and does not name it.
	mainAgent provider.Speaker
	// unidentified is a subagent that is never announced, so what it says belongs to the session.
	unidentified = provider.Speaker{Subagent: "unidentified"}

	errNoType = errors.New("a message without a type")
)

type codec struct {
	open         provider.Open
	ready        bool
	account      account
	conversation string
	models       []model
	commands     []slashCommand
	meter        meter

	calls    wire.Calls[response]   // our control requests that have had no reply
	requests wire.Requests[request] // Claude's

	commandDirs []commandDir // oldest first

	run    *run // the latest, which may have ended; nil before the first
	inTurn bool
	// promptBlocked says that one of the user's hooks has refused a message in this turn.
	promptBlocked bool
	// commandError is what a slash command said as it failed. A compaction repeats old ones, so the result must agree.
	commandError string
	// compacted says that this turn has had a compaction.
	compacted bool
	// skillWasSent says that a skill's grants may hold: from its command until a prompt finds Claude idle.
	skillWasSent   bool
	skillIsForeign bool // it, or one before it, did not come with Claude
	idle           bool // as Claude last said
	busy           bool // as we last said

	tasks map[string]*task // those that are live
	news  []*task          // ended tasks that the main agent has yet to hear of, oldest first
	// jobEnded says that a job has ended by itself since Claude was last known to have nothing to do.
	jobEnded bool

	lastItem      int
	tools         map[string]*tool // the open calls, by Claude's id
	speech        speech
	checklist     []todo
	failedServers []string
}

// New returns a codec for one process.
func New() provider.Codec { return newCodec(nil) }

func newCodec(checklist []todo) *codec {
	return &codec{
		checklist: checklist,
		tasks:     map[string]*task{},
		tools:     map[string]*tool{},
	}
}

func (c *codec) Encode(command provider.Command) (step provider.Step) {
	switch command := command.(type) {
	case provider.Open:
		c.initialize(&step, command)
	case provider.Prompt:
		c.prompt(&step, command)
	case provider.Steer:
		c.steer(&step, command)
	case provider.Interrupt:
		c.interrupt(&step, command.Run)
	case provider.Answer:
		c.reply(&step, command.Ref, command.Verdict)
	case provider.Cancel:
		c.reply(&step, command.Ref, wire.Unanswered)
	case provider.StopSubagent:
		c.stopSubagent(&step, c.tasks[command.Ref])
	case provider.Probe:
		c.probe(&step, c.tasks[command.Ref])
	}
	return step
}

func (c *codec) Decode(line []byte) (step provider.Step, err error) {
	var head struct {
		Type    string `json:"type"`
		Subtype any    `json:"subtype"`
	}
	if err := wire.Unmarshal(line, &head); err != nil {
		return step, err
	}
	switch head.Type {
	case "":
		err = errNoType
	case "stream_event":
		err = wire.Handle(&step, line, c.streamed)
	case "assistant":
		err = wire.Handle(&step, line, c.said)
	case "user":
		err = wire.Handle(&step, line, c.toolsReturned)
	case "result":
		err = wire.Handle(&step, line, c.turnEnded)
	case "command_lifecycle":
		err = wire.Handle(&step, line, c.messageMoved)
	case "control_request":
		err = wire.Handle(&step, line, c.requested)
	case "control_cancel_request":
		err = wire.Handle(&step, line, c.requestCancelled)
	case "control_response":
		err = wire.Handle(&step, line, c.responded)
	case "tool_progress":
		err = wire.Handle(&step, line, progressed)
	case "conversation_reset":
		c.cleared(&step)
	case "rate_limit_event":
		err = wire.Handle(&step, line, limited)
	case "system":
		err = c.system(&step, head.Subtype, line)
	}
	return step, err
}

func (c *codec) system(step *provider.Step, subtype any, line []byte) error {
	switch subtype {
	case "init":
		return wire.Handle(step, line, c.turnStarted)
	case "session_state_changed":
		return wire.Handle(step, line, c.stateChanged)
	case "status":
		return wire.Handle(step, line, c.statusChanged)
	case "task_started":
		return wire.Handle(step, line, c.taskStarted)
	case "task_updated":
		return wire.Handle(step, line, c.taskUpdated)
	case "task_notification":
		return wire.Handle(step, line, c.taskEnded)
	case "background_tasks_changed":
		return wire.Handle(step, line, c.tasksListed)
	case "api_retry":
		return wire.Handle(step, line, retrying)
	case "model_fallback", "model_refusal_fallback":
		return wire.Handle(step, line, c.fellBack)
	case "commands_changed":
		return wire.Handle(step, line, c.commandsChanged)
	case "informational":
		return wire.Handle(step, line, c.informed)
	case "compact_boundary":
		return wire.Handle(step, line, c.compactionEnded)
	}
	return nil
}

// origin says which agent a message is from. Its parent_tool_use_id does not:
// approvals lack one, and the main agent's progress reports have one.
type origin struct {
	Agent string `json:"agent_id"`
}

func (o origin) speaker() provider.Speaker { return provider.Speaker{Subagent: o.Agent} }
