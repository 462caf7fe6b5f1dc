package codex

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// maxHistory is how many of the root thread's turns are remembered. A script
// that a turn left running, or a subagent, can speak under its id much later.
const maxHistory = 256

// run is a Prompt, or a turn that Codex began by itself.
type run struct {
	from     provider.Speaker
	starting bool   // turn/start has had no reply, so it is not known which turn ends the run
	last     string // the turn that does
	ended    bool
	stopped  bool
	unsent   []provider.Steer
	steers   []string // the items of those sent and not yet taken
	usage    record.Usage
}

// turn is one of Codex's, on any thread.
type turn struct {
	origin
	run         *run // that it is part of, or that spawned its thread; nil if that is not known
	interrupted bool
	ending      *provider.TurnEnded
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
		c.history = append(c.history[max(0, len(c.history)+1-maxHistory):], t)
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

func input(text string) []object { return []object{{"type": "text", "text": text}} }

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	if c.run == nil || c.run.ended {
		c.run = &run{}
	}
	r := c.run // if Codex has begun a turn by itself, the prompt joins it
	r.from, r.starting = provider.Speaker{Run: prompt.Run}, true
	params := object{"threadId": c.root, "input": input(prompt.Text)}
	if c.sandbox != nil {
		params["sandboxPolicy"] = c.sandbox
	}
	jsonrpc.Call(&c.peer, step, "turn/start", params, func(step *provider.Step, result turnParams, err error) {
		r.starting, r.last = false, result.Turn.ID
		if err != nil {
			c.endRun(step, provider.TurnEnded{Status: record.Failed, Error: err.Error()})
		} else if t := c.remember(result.Turn.ID, r); t.ending != nil {
			c.endRun(step, *t.ending)
		}
	})
}

func (c *codec) turnStarted(step *provider.Step, params turnParams) {
	t := &turn{origin: origin{Thread: params.Thread, Turn: params.Turn.ID}, run: c.runOf(params.Turn.RootTurn)}
	if params.Thread == c.root {
		if c.run == nil || c.run.ended {
			c.run = &run{last: params.Turn.ID}
			step.Emit(latest, provider.TurnStarted{})
		}
		t = c.remember(params.Turn.ID, c.run)
	}
	c.active[t.Thread] = t
	c.interruptIfStopped(step, t)
	c.sendSteers(step)
}

func (c *codec) turnCompleted(step *provider.Step, params turnParams) {
	t := c.active[params.Thread]
	if t == nil && params.Thread == c.root {
		t = c.history.find(params.Turn.ID) // it may have failed before it started
	}
	if t == nil || t.Turn != params.Turn.ID || t.ending != nil {
		return
	}
	delete(c.active, t.Thread)
	t.ending = &provider.TurnEnded{Status: record.Completed}
	switch params.Turn.Status {
	case "interrupted":
		t.ending.Status = record.Interrupted
	case "failed":
		t.ending.Status, t.ending.Error = record.Failed, cmp.Or(params.Turn.Error.String(), "the turn failed")
	}
	if t.run != nil && t.run.stopped {
		c.endCommands(step, t.Thread)
	}
	c.abandonItems(step, t)
	if t.Thread == c.root && !c.run.starting && t.Turn == c.run.last {
		c.endRun(step, *t.ending)
	}
	// Codex drops all of a thread's requests with its turn, even those that name an earlier one.
	for _, ref := range c.requests.Refs(func(r request) bool { return r.Thread == t.Thread }) {
		c.withdraw(step, ref)
	}
}

func (c *codec) endRun(step *provider.Step, ending provider.TurnEnded) {
	if r := c.run; !r.ended {
		r.ended, r.unsent, r.steers = true, nil, nil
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
	}
	for _, thread := range slices.Sorted(maps.Keys(c.active)) {
		c.interruptIfStopped(step, c.active[thread])
	}
}

// interruptIfStopped is for turns that have started: before turn/started, Codex
// refuses an interrupt and runs on. Naming the turn keeps it from touching a later
// one. Subagents outlive their parent's interrupt, so each gets its own.
func (c *codec) interruptIfStopped(step *provider.Step, t *turn) {
	if t.run != nil && t.run.stopped && !t.interrupted {
		t.interrupted = true
		c.tell(step, "turn/interrupt", object{"threadId": t.Thread, "turnId": t.Turn})
	}
}

// endCommands kills what an interrupt leaves running. It waits for the turn's end, when no more can start.
func (c *codec) endCommands(step *provider.Step, thread string) {
	jsonrpc.Call(&c.peer, step, "thread/backgroundTerminals/clean", object{"threadId": thread}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil && thread == c.root {
			broken(step, "could not end the stopped run's commands: %v", err) // closing the session does
		}
	})
}
