package claude

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// run lasts until Claude is out of a turn and holds no message of ours. A message
// joins the turn at its next tool result, or else begins another. Either way it is
// taken within the run, so a steer is never lost, and only an interrupt takes one back.
type run struct {
	id             string // empty if Claude began it
	waiting        []message
	unreported     record.Usage       // what a turn's end has added
	hasAttachments bool               // that the model has yet to be sent
	outcome        provider.TurnEnded // as things stand
	refusal        string             // why the prompt was not taken, however a turn of Claude's own goes
	lastSaid       string             // the uuid of the model's latest message
	interrupted    bool
	ended          bool
}

// message is a prompt or a steer that Claude has not yet taken.
type message struct {
	uuid    string
	item    string // a steer's
	literal bool
}

func (r *run) isOpen() bool { return r != nil && !r.ended }

func (r *run) wasInterrupted() bool { return r != nil && r.interrupted }

// is relies on the session, which passes on commands for the latest run alone.
func (r *run) is(id string) bool { return r != nil && (r.id == id || r.id == "") }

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
	Model   string   `json:"model"`
}

func (c *codec) turnStarted(step *provider.Step, m turnStart) {
	c.inTurn = true
	c.meter.model = cmp.Or(m.Model, c.meter.model)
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

func (c *codec) turnEnded(step *provider.Step, m result) {
	commandFailed := c.commandError != "" && c.commandError == m.Text
	m.IsError = m.IsError || m.ModelCalls == 0 && (c.promptBlocked || commandFailed)
	c.inTurn = false
	c.promptBlocked = false
	c.commandError = ""
	c.compacted = false
	if !c.ready && m.IsError {
		c.startFailed(step, m)
	}
	if c.ready && m.Conversation != "" && m.Conversation != c.conversation { // as after /clear
		c.conversation = m.Conversation
		step.Emit(mainAgent, provider.Switched{Conversation: c.conversation})
	}
	if !c.ready {
		return
	}
	added := c.reconcile(step, totals{Cost: m.Cost, Models: m.Models})
	r := c.run
	if !r.isOpen() {
		spend(step, mainAgent, added)
		return
	}
	r.unreported = added
	r.hasAttachments = r.hasAttachments && m.Reason == ""
	r.outcome = m.outcome()
	c.endRunIfOver(step)
	if r.ended {
		return
	}
	// The run goes on, so nothing else will close what this turn has left open.
	spend(step, mainAgent, r.unreported)
	r.unreported = record.Usage{}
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
	if r.outcome.Status == record.Completed && r.hasAttachments {
		r.outcome = provider.TurnEnded{Status: record.Failed, Error: "Claude ran the command, and gave the model none of the attachments: send them with a prompt"}
	}
	if r.outcome.Status == record.Completed { // any other may have results or steers after that message
		r.outcome.Position = r.lastSaid
	}
	r.outcome.Spent = r.unreported
	c.forgetItems(mainAgent)
	step.Emit(mainAgent, r.outcome)
}

type stateChange struct {
	State string `json:"state"`
}

// Claude is idle when it has no turn, nothing queued and no background agent. Shells do not count.
func (c *codec) stateChanged(step *provider.Step, m stateChange) {
	c.idle = m.State == "idle"
	if !c.idle {
		return
	}
	c.inTurn = false
	c.endRunIfOver(step)
	c.abandonTools(step, func(from provider.Speaker) bool { return c.tasks[from.Subagent] == nil })
	if c.jobEnded { // the turn that tells of it may be yet to come
		c.confirmIdle(step)
		return
	}
	c.becomeIdle(step)
}

// confirmIdle asks whether a turn is on its way. If none is, Claude will not say again that it is idle.
func (c *codec) confirmIdle(step *provider.Step) {
	call(c, step, object{"subtype": "initialize"}, func(step *provider.Step, reply initialized, _ error) {
		// A live job makes Claude busy too, but then that job keeps the session at work.
		turnIsDue := reply.Work.Busy && reply.Work.Tasks == 0
		if c.idle && reply.State == "idle" && !turnIsDue && !c.hasBackgroundAgent() {
			c.becomeIdle(step)
		}
	})
}

func (c *codec) becomeIdle(step *provider.Step) {
	c.news = nil
	c.jobEnded = false
	c.setBusy(step, false)
}

func (c *codec) setBusy(step *provider.Step, busy bool) {
	if c.busy != busy {
		c.busy = busy
		step.Emit(mainAgent, provider.Busy{Busy: busy})
	}
}
