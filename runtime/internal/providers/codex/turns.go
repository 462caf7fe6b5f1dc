package codex

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// maxHistory is how many of the root thread's turns are remembered, and how many subagents. A script
// that a turn left running can speak under its id much later, and a subagent can be given more work.
const maxHistory = 256

// run is a Prompt, or a turn that Codex began by itself.
type run struct {
	from       provider.Speaker
	starting   bool   // turn/start has had no reply, so it is not known which turn ends the run
	compacting bool   // it is starting a compaction
	last       string // the turn that does
	ended      bool
	stopped    bool
	unsent     []provider.Steer
	steers     []string // the items of those sent and not yet taken
}

// turn is one of Codex's, on any thread.
type turn struct {
	origin
	run         *run // nil on a subagent's thread
	interrupted bool
	cutBy       string // what a hook said, unless the model went on
	ending      *provider.TurnEnded
	usage       usage
}

// history holds the root thread's latest turns, oldest first.
type history []*turn

func (h history) find(id string) *turn {
	for _, t := range slices.Backward(h) {
		if t.Turn == id {
			return t
		}
	}
	return nil
}

func (c *codec) remember(id string, r *run) *turn {
	t := c.history.find(id)
	if t == nil {
		t = &turn{origin: origin{Thread: c.root, Turn: id}, run: r}
		if r.compacting {
			r.compacting = false
			r.starting = false
			r.last = id
		}
		c.history = wire.AppendLatest(c.history, t, maxHistory)
	}
	return t
}

func (c *codec) runOf(turnID string) *run {
	if t := c.history.find(turnID); t != nil {
		return t.run
	}
	return nil
}

type turnParams struct {
	Thread string `json:"threadId"`
	Turn   struct {
		ID       string    `json:"id"`
		RootTurn string    `json:"rootTurnId"`
		Status   string    `json:"status"`
		Error    turnError `json:"error"`
	} `json:"turn"`
}

// ending takes the turn as it is known, which is nil if it never started.
func (p turnParams) ending(t *turn) provider.TurnEnded {
	switch status := p.Turn.Status; {
	case status != "failed" && t != nil && t.cutBy != "" && !t.interrupted:
		return provider.TurnEnded{Status: record.Failed, Error: t.cutBy}
	case status == "completed":
		return provider.TurnEnded{Status: record.Completed}
	case status == "interrupted":
		return provider.TurnEnded{Status: record.Interrupted}
	}
	return provider.TurnEnded{Status: record.Failed, Error: cmp.Or(p.Turn.Error.String(), "the turn failed"), RateLimited: p.Turn.Error.isRateLimit()}
}

func (c *codec) turnStarted(step *provider.Step, params turnParams) {
	if params.Thread != c.root {
		c.subagentTurnStarted(step, params)
		return
	}
	if c.run == nil || c.run.ended {
		c.run = &run{last: params.Turn.ID}
		step.Emit(latest, provider.TurnStarted{})
	}
	c.active[c.root] = c.remember(params.Turn.ID, c.run)
	c.interruptIfStopped(step)
	c.sendSteers(step)
}

func (c *codec) turnCompleted(step *provider.Step, params turnParams) {
	if params.Thread != c.root {
		c.subagentTurnCompleted(step, params)
		return
	}
	t := cmp.Or(c.active[c.root], c.history.find(params.Turn.ID)) // it may have failed before it started
	if t == nil && c.run != nil && c.run.starting {
		t = c.remember(params.Turn.ID, c.run) // and even before the reply that names it
	}
	if t == nil || t.Turn != params.Turn.ID || t.ending != nil {
		return
	}
	delete(c.active, c.root)
	ending := params.ending(t)
	ending.Position = t.Turn
	t.ending = &ending
	if ending.RateLimited {
		c.refusedByLimit(step)
	}
	if t.run.stopped {
		c.endCommands(step, c.root)
	} else {
		c.startJobs(step, c.root)
	}
	c.abandonItems(step, c.root, ending.Status)
	if !c.run.starting && t.Turn == c.run.last {
		c.endRun(step, ending)
	}
	c.withdrawAll(step, c.root)
}

func (c *codec) endRun(step *provider.Step, ending provider.TurnEnded) {
	if r := c.run; !r.ended {
		r.ended = true
		r.unsent = nil
		r.steers = nil
		step.Emit(r.from, ending)
	}
}

// isLatest reports whether id names the latest run. One that Codex began has an id that the codec is never told.
func (c *codec) isLatest(id string) bool {
	return c.run != nil && (c.run.from == latest || c.run.from.Run == id)
}

func (c *codec) interrupt(step *provider.Step, id string) {
	if !c.isLatest(id) {
		return
	}
	c.run.stopped = true
	if c.run.ended {
		c.endCommands(step, c.root)
		for _, o := range c.jobsOf(c.root) { // the Stop crossed their announcement
			if c.runOf(o.Turn) == c.run {
				c.stopJob(step, o)
			}
		}
	}
	c.interruptIfStopped(step)
}

// interruptIfStopped is for a turn that has started: before turn/started, Codex refuses
// an interrupt and runs on. Naming the turn keeps it from touching a later one.
func (c *codec) interruptIfStopped(step *provider.Step) {
	if t := c.active[c.root]; t != nil && t.run.stopped && !t.interrupted {
		t.interrupted = true
		c.tell(step, "turn/interrupt", object{"threadId": t.Thread, "turnId": t.Turn})
	}
}
