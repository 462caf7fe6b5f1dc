package pi

import (
	"cmp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxToolError is how much of a tool's result is quoted in a turn's error, in bytes.
const maxToolError = 1 << 10

// turn lasts until Pi has settled and owes it no response. What Pi itself calls a turn is one call of the model.
type turn struct {
	awaited        int  // responses
	usedQueue      bool // so something of this turn's may be left in Pi's queues
	interrupted    bool
	refusal        string // why the prompt was not taken, however a turn of Pi's own goes
	refusedByLimit bool
	steers         steers
	sent           sent
	fallback       string // the model that it is known to have fallen back to
	reachedModel   bool
	outcome        provider.TurnEnded
}

func newTurn() *turn { return &turn{outcome: provider.TurnEnded{Status: record.Completed}} }

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	c.turn = newTurn()
	c.noteLostModel(step)
	c.dispatch(step, prompt)
}

func (c *codec) send(step *provider.Step, text string, images ...object) {
	t := c.turn
	// Pi may just have begun a turn of its own, and would refuse a plain prompt.
	command := object{"type": "prompt", "message": text, "streamingBehavior": "followUp"}
	if len(images) > 0 {
		command["images"] = images
		t.sent = sent{text: text, images: len(images)}
	}
	c.await(step, command, func(step *provider.Step, r response) {
		switch {
		case !r.Success:
			t.refusal = r.problem()
		case r.Data.Disposition == "handled":
			c.handled(step, text)
		default:
			c.running = true
			t.usedQueue = r.Data.Disposition == "queued"
		}
	})
}

// handled follows a prompt that an extension has taken. Pi settles only if that has set the model to work.
func (c *codec) handled(step *provider.Step, text string) {
	c.await(step, object{"type": "get_state"}, func(_ *provider.Step, state response) {
		c.running = c.running || state.Data.IsStreaming
		if !c.running && !c.turn.reachedModel && !strings.HasPrefix(text, "/") {
			c.turn.refusal = "one of Pi's extensions took the prompt, and did not give it to the model"
		}
	})
}

// await gives a command whose response the turn has to wait for.
func (c *codec) await(step *provider.Step, command object, onResponse func(*provider.Step, response)) {
	t := c.turn
	t.awaited++
	c.call(step, command, func(step *provider.Step, r response) {
		t.awaited--
		if t == c.turn {
			onResponse(step, r)
			c.advance(step)
		}
	})
}

// advance does what the turn has been waiting to do.
func (c *codec) advance(step *provider.Step) {
	switch t := c.turn; {
	case t == nil || t.awaited > 0:
	case c.running:
		c.sendSteer(step)
	case t.usedQueue:
		// Pi keeps its queues for the next prompt, and Reeve queues a steer that was not taken.
		t.usedQueue = false
		c.await(step, object{"type": "clear_queue"}, func(*provider.Step, response) {})
	default:
		if t.interrupted {
			t.outcome = provider.TurnEnded{Status: record.Interrupted}
		} else if t.refusal != "" {
			t.outcome = provider.TurnEnded{Status: record.Failed, Error: t.refusal, RateLimited: t.refusedByLimit}
		}
		c.turn = nil
		c.speech = speech{}
		c.meter = meter{}
		clear(c.tools)
		step.Emit(latest, t.outcome)
	}
}

func (c *codec) interrupt(step *provider.Step) {
	if c.turn == nil {
		return
	}
	c.turn.interrupted = true
	c.abort(step)
}

func (c *codec) abort(step *provider.Step) {
	c.aborts++
	c.call(step, object{"type": "clear_queue"}, nil)
	c.call(step, object{"type": "abort"}, func(*provider.Step, response) { c.aborts-- })
}

func (c *codec) agentStarted(step *provider.Step) {
	c.running = true
	switch {
	case c.turn == nil:
		c.turn = newTurn()
		// Pi answers an abort once it is idle, so a turn before that is an extension's reaction to it.
		step.Emit(latest, provider.TurnStarted{Provoked: c.aborts > 0})
	case c.turn.interrupted:
		// An abort misses a prompt that Pi is still preparing.
		c.interrupt(step)
	}
}

type settled struct {
	Aborted bool `json:"aborted"`
}

// agentSettled is the end of Pi's work. Its agent_end is not: that comes before each retry too.
func (c *codec) agentSettled(step *provider.Step, event settled) {
	c.running = false
	if c.turn == nil {
		return
	}
	// These are from a turn of Pi's own that a prompt has overtaken.
	c.withdraw(step, func(d *dialog) bool { return d.turn != nil && d.turn != c.turn })
	if event.Aborted {
		c.turn.outcome = provider.TurnEnded{Status: record.Interrupted}
	}
	c.advance(step)
}

// modelReplied keeps how a reply ended: only the last one says whether the turn failed.
func (t *turn) modelReplied(step *provider.Step, m message) {
	t.reachedModel = true
	switch m.StopReason {
	case "", "stop", "toolUse":
		t.outcome = provider.TurnEnded{Status: record.Completed}
	case "length":
		t.outcome = provider.TurnEnded{Status: record.Failed, Error: "the model reached its limit on output before it was done"}
	case "aborted":
		t.outcome = provider.TurnEnded{Status: record.Interrupted}
	default:
		t.outcome = provider.TurnEnded{Status: record.Failed, Error: cmp.Or(m.Error, "the model did not finish its reply: "+m.StopReason), RateLimited: isRateLimit(m.Error)}
		noteReset(step, m)
	}
}

// toolReplied fails the turn unless the model speaks again, since an extension that blocks a call can end the turn with it.
func (t *turn) toolReplied(step *provider.Step, m message) {
	spend(step, m.Usage.count()) // of any model that the tool has called
	if m.IsError && t.outcome.Status == record.Completed {
		t.outcome = provider.TurnEnded{Status: record.Failed, Error: "the turn ended at a call that was blocked or failed: " + record.Cut(m.Content.text(), maxToolError)}
	}
}
