package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// run lasts until Claude is out of a turn and holds no message of ours. A message
// joins the turn at its next tool result, or else begins another. Either way it is
// taken within the run, so a steer is never lost, and only an interrupt takes one back.
type run struct {
	id          string // empty if Claude began it
	waiting     []message
	usage       record.Usage
	outcome     provider.TurnEnded // as things stand
	refusal     string             // why the prompt was not taken, however a turn of Claude's own goes
	interrupted bool
	ended       bool
}

// message is a prompt or a steer that Claude has not yet taken.
type message struct {
	uuid string
	item string // a steer's
}

func (r *run) isOpen() bool { return r != nil && !r.ended }

func (r *run) wasInterrupted() bool { return r != nil && r.interrupted }

// is relies on the session, which passes on commands for the latest run alone.
func (r *run) is(id string) bool { return r != nil && (r.id == id || r.id == "") }

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	if !c.run.isOpen() { // else it takes over a turn that Claude began
		c.run = &run{}
	}
	c.run.id = prompt.Run
	c.send(step, message{uuid: derivedID(c.open, prompt.Run)}, prompt.Text)
}

func (c *codec) steer(step *provider.Step, steer provider.Steer) {
	if c.run.is(steer.Run) && !c.run.ended && !c.run.interrupted {
		c.send(step, message{uuid: derivedID(c.open, steer.Item), item: steer.Item}, steer.Text)
	}
}

func (c *codec) send(step *provider.Step, m message, text string) {
	c.run.waiting = append(c.run.waiting, m)
	write(step, object{"type": "user", "uuid": m.uuid, "message": object{"role": "user", "content": text}})
}

// interrupt takes back our messages one by one, since they would outlive it. Its
// own cancel_queued would also throw away what other runs' subagents have reported.
func (c *codec) interrupt(step *provider.Step, id string) {
	r := c.run
	if !r.is(id) || r.interrupted {
		return
	}
	r.interrupted = true
	if !r.ended {
		for _, m := range r.waiting {
			c.tell(step, object{"subtype": "cancel_async_message", "message_uuid": m.uuid})
		}
		c.tell(step, object{"subtype": "interrupt"})
	}
	c.stopCommands(step, r)
}

type lifecycle struct {
	UUID  string `json:"command_uuid"`
	State string `json:"state"`
}

func (c *codec) messageMoved(step *provider.Step, m lifecycle) {
	if !c.run.isOpen() {
		return
	}
	r := c.run
	i := slices.IndexFunc(r.waiting, func(waiting message) bool { return waiting.uuid == m.UUID })
	if i < 0 {
		return
	}
	item := r.waiting[i].item
	switch m.State {
	case "started":
		c.inTurn = true
		if item != "" {
			step.Emit(mainAgent, provider.Steered{Item: item})
		}
	case "cancelled", "discarded", "refused", "completed": // with no turn, and so no result
		if tookItIn := m.State == "completed" && c.inTurn; item == "" && !tookItIn {
			r.refusal = "Claude did not take the prompt: it was " + m.State
		}
	default:
		return
	}
	r.waiting = slices.Delete(r.waiting, i, i+1)
	c.endRunIfOver(step)
}

// turnStart is system/init, which opens every turn.
type turnStart struct {
	Servers []server `json:"mcp_servers"`
	Prompts []string `json:"user_message_uuids"`
}

func (c *codec) turnStarted(step *provider.Step, m turnStart) {
	c.inTurn = true
	if len(m.Prompts) == 0 {
		provoked := c.takeNews()
		// A resume can bring an empty turn before the first prompt. That one is a run only if it speaks.
		if c.run != nil {
			c.announceTurn(step, provoked)
		}
	}
	c.noteServers(step, m.Servers)
}

// announceTurn makes a run of the turn, unless it has one.
func (c *codec) announceTurn(step *provider.Step, provoked bool) {
	if c.inTurn && c.ready && !c.run.isOpen() {
		c.run = &run{}
		step.Emit(mainAgent, provider.TurnStarted{Provoked: provoked})
	}
}

// result ends a turn. Its subtype is "success" even after a model's error.
type result struct {
	Conversation   string   `json:"session_id"`
	IsError        bool     `json:"is_error"`
	Reason         string   `json:"terminal_reason"`
	ModelCalls     int      `json:"num_turns"`
	Text           string   `json:"result"`
	Errors         []string `json:"errors"`
	StartupFailure string   `json:"startup_failure_reason"`
	Usage          struct {
		Input      int64 `json:"input_tokens"` // less the next two
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		Output     int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (r result) problem() string {
	problem := cmp.Or(r.Text, strings.Join(r.Errors, "\n"), r.Reason, "no reason was given")
	if strings.Contains(problem, "run /login") { // a command of its terminal interface
		problem += " (outside Reeve: claude auth login)"
	}
	return problem
}

func (r result) outcome() provider.TurnEnded {
	switch {
	case strings.HasPrefix(r.Reason, "aborted"):
		return provider.TurnEnded{Status: record.Interrupted}
	case r.IsError:
		return provider.TurnEnded{Status: record.Failed, Error: r.problem()}
	}
	return provider.TurnEnded{Status: record.Completed}
}

func (c *codec) turnEnded(step *provider.Step, m result) {
	m.IsError = m.IsError || c.promptBlocked && m.ModelCalls == 0
	c.inTurn, c.promptBlocked = false, false
	if !c.ready && m.IsError {
		c.startFailed(step, m)
	}
	if c.ready && m.Conversation != "" && m.Conversation != c.conversation { // as after /clear
		c.conversation = m.Conversation
		step.Emit(mainAgent, provider.Switched{Conversation: c.conversation})
	}
	r := c.run
	if !r.isOpen() {
		return
	}
	if used := m.Usage; used.Input+used.CacheWrite+used.CacheRead+used.Output > 0 {
		r.usage.InputTokens += used.Input + used.CacheWrite + used.CacheRead
		r.usage.CachedInputTokens += used.CacheRead
		r.usage.OutputTokens += used.Output
		step.Emit(mainAgent, provider.Used{Usage: r.usage})
	}
	r.outcome = m.outcome()
	if c.endRunIfOver(step); r.ended {
		return
	}
	// The run goes on, so nothing else will close what this turn has left open.
	c.endSpeech(step, record.Interrupted)
	c.abandonTools(step, func(from provider.Speaker) bool { return from == mainAgent })
	for _, ref := range c.requests.Refs(func(r request) bool { return r.from == mainAgent }) {
		c.withdraw(step, ref)
	}
	if r.outcome.Error != "" {
		notice(step, mainAgent, "%s", r.outcome.Error)
	}
}

func (c *codec) endRunIfOver(step *provider.Step) {
	r := c.run
	if !r.isOpen() || c.inTurn || len(r.waiting) > 0 {
		return
	}
	r.ended = true
	if r.interrupted {
		r.outcome = provider.TurnEnded{Status: record.Interrupted}
	} else if r.refusal != "" {
		r.outcome = provider.TurnEnded{Status: record.Failed, Error: r.refusal}
	}
	r.outcome.Status = cmp.Or(r.outcome.Status, record.Completed)
	c.forgetItems(mainAgent)
	step.Emit(mainAgent, r.outcome)
}

type stateChange struct {
	State string `json:"state"`
}

// Claude is idle when it has no turn, nothing queued and no background agent. Shells do not count.
func (c *codec) stateChanged(step *provider.Step, m stateChange) {
	if c.idle = m.State == "idle"; !c.idle {
		return
	}
	c.inTurn, c.news = false, nil
	c.endRunIfOver(step)
	c.abandonTools(step, func(from provider.Speaker) bool { return c.tasks[from.Subagent] == nil })
	c.setBusy(step, false)
}

func (c *codec) setBusy(step *provider.Step, busy bool) {
	if c.busy != busy {
		c.busy = busy
		step.Emit(mainAgent, provider.Busy{Busy: busy})
	}
}
