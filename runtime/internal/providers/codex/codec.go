// Package codex is the codec for `codex app-server`, and Codex's profile.
//
// It holds Codex's quirks. Only the profile reads files, and the codec is given
// what it needs of them. In this package a thread is Codex's: the root one is the
// conversation, and each native subagent is another on the same connection.
package codex

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type object = jsonrpc.Object

// latest speaks for a turn that Codex began by itself, and for what names no turn.
var latest provider.Speaker

type codec struct {
	peer     jsonrpc.Peer
	requests wire.Requests[request]
	launched launchFacts
	cwd      string
	home     string // Codex's
	root     string // the conversation's thread
	confined bool   // by Reeve
	sandbox  object // parameters of each turn; nil keeps the thread's
	// These are the root thread's. For an inquiry, the model is that of the user's configuration.
	model, effort, mode string

	run     *run             // the latest, which may have ended
	active  map[string]*turn // by thread
	history history
	tokens  int64 // the root thread's count so far
	filled  record.Context
	limit   nearestLimit

	subagents []*subagent               // those that work, and the latest that have ended
	unowned   map[string]*unownedThread // by thread

	refs  int // how many items have been given one
	items map[itemKey]*openItem
}

// New returns a codec for one process.
func New() provider.Codec { return newCodec(launchFacts{}) }

func newCodec(launched launchFacts) *codec {
	return &codec{launched: launched, active: map[string]*turn{}, unowned: map[string]*unownedThread{}, items: map[itemKey]*openItem{}}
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
		c.stopSubagent(&step, command.Ref)
	case provider.Probe:
		c.probe(&step, command.Ref)
	}
	return step
}

func (c *codec) Decode(line []byte) (step provider.Step, err error) {
	isHeld := c.holdLine(&step, line)
	if isHeld {
		return step, nil
	}
	return c.peer.Decode(line, c)
}

func (c *codec) Notification(step *provider.Step, notification jsonrpc.Message) error {
	switch params := notification.Params; notification.Method {
	case "item/agentMessage/delta", "item/commandExecution/outputDelta",
		"item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		return wire.Handle(step, params, c.delta)
	case "item/started":
		return wire.Handle(step, params, c.itemStarted)
	case "item/completed":
		return wire.Handle(step, params, c.itemCompleted)
	case "item/fileChange/patchUpdated":
		return wire.Handle(step, params, c.patchUpdated)
	case "turn/started":
		return wire.Handle(step, params, c.turnStarted)
	case "turn/completed":
		return wire.Handle(step, params, c.turnCompleted)
	case "turn/plan/updated":
		return wire.Handle(step, params, c.planUpdated)
	case "thread/tokenUsage/updated":
		return wire.Handle(step, params, c.used)
	case "account/rateLimits/updated":
		return wire.Handle(step, params, c.limitsUpdated)
	case "rawResponse/completed":
		return wire.Handle(step, params, c.responded)
	case "hook/completed":
		return wire.Handle(step, params, c.hookCompleted)
	case "configWarning":
		return wire.Handle(step, params, c.configWarning)
	case "serverRequest/resolved":
		return wire.Handle(step, params, c.resolved)
	case "error":
		return wire.Handle(step, params, c.modelError)
	case "warning", "guardianWarning":
		return wire.Handle(step, params, c.warning)
	case "model/rerouted":
		return wire.Handle(step, params, c.rerouted)
	case "mcpServer/startupStatus/updated":
		return wire.Handle(step, params, c.serverStatus)
	}
	return nil
}

// origin is the turn that a message is about.
type origin struct {
	Thread string `json:"threadId"`
	Turn   string `json:"turnId"`
}

// speaker says whose a message is. A subagent's ref is its thread's id. What the root
// thread says in a forgotten turn goes under its id too, and so to the session.
func (c *codec) speaker(o origin) provider.Speaker {
	if o.Thread == c.root || o.Thread == "" {
		if o.Turn == "" {
			return latest
		}
		if r := c.runOf(o.Turn); r != nil && (r.from != latest || r == c.run) {
			return r.from
		}
	}
	return provider.Speaker{Subagent: o.Thread}
}

// tell sends a request whose outcome shows in later notifications, or not at all.
func (c *codec) tell(step *provider.Step, method string, params object) {
	jsonrpc.Call(&c.peer, step, method, params, func(*provider.Step, struct{}, error) {})
}
