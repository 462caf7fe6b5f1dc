package providers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// contract is what package provider promises of a codec, as a check of one process's exchanges.
type contract struct {
	wire
	// hostile leaves out the promises that a codec can keep only if its provider makes sense.
	hostile bool
	place   string
	broken  error // the first promise that was

	inquiry     bool
	ready, over bool
	turn        *turn           // nil between turns
	overtaken   int             // prompts that another followed before their end, which only a fuzzed transcript has
	runs        map[string]bool // those that were prompted
	items       map[string]bool // whether each is open
	requests    map[string]bool // whether each is open
	subagents   map[string]bool // whether each is at work
	strangers   map[string]bool // those that spoke unannounced
	owed        map[string]int  // replies, by the provider's id
}

type turn struct {
	run    string // empty if the provider began it
	steers map[string]bool
}

func newContract(protocol string) *contract {
	return &contract{
		wire: wires[protocol], runs: map[string]bool{}, items: map[string]bool{}, requests: map[string]bool{},
		subagents: map[string]bool{}, strangers: map[string]bool{}, owed: map[string]int{},
	}
}

func (c *contract) promise(kept bool, format string, args ...any) {
	if !kept && c.broken == nil {
		c.broken = fmt.Errorf("%s: %s", c.place, fmt.Sprintf(format, args...))
	}
}

// expect is a promise that rests on the provider.
func (c *contract) expect(kept bool, format string, args ...any) {
	c.promise(kept || c.hostile, format, args...)
}

// hold returns the first promise that the exchanges break.
func (c *contract) hold(exchanges []exchange) error {
	for _, x := range exchanges {
		if c.over { // the session is closed, and heeds nothing more
			break
		}
		c.place = x.place
		if id := c.request(parse(x.line)); id != nil {
			c.owed[fmt.Sprint(id)]++
		}
		replies := c.written(x.Lines)
		c.commanded(x, replies)
		for _, event := range x.Events {
			c.spoke(event)
			c.happened(event, replies)
		}
	}
	return c.broken
}

// holdToTheEnd is for exchanges that go on until the provider is idle.
func (c *contract) holdToTheEnd(exchanges []exchange) error {
	_ = c.hold(exchanges) // returned below
	c.promise(c.ready, "the handshake never ends")
	c.promise(c.turn == nil, "a turn never ends")
	c.promise(!slices.Contains(slices.Collect(maps.Values(c.requests)), true), "a request is left open")
	c.promise(!slices.Contains(slices.Collect(maps.Values(c.subagents)), true), "a subagent never ends")
	return c.broken
}

func (c *contract) written(lines [][]byte) (replies int) {
	for _, line := range lines {
		c.promise(json.Valid(line) && !bytes.ContainsAny(line, "\r\n"), "%q is not one line of JSON", line)
		if id := c.reply(parse(line)); id != nil {
			replies++
			c.owed[fmt.Sprint(id)]--
			c.expect(c.owed[fmt.Sprint(id)] >= 0, "%s replies to what was not asked, or has had its reply", line)
		}
	}
	return replies
}

func (c *contract) commanded(x exchange, replies int) {
	answered := func(ref string) {
		if c.requests[ref] {
			c.requests[ref] = false
			c.expect(replies == 1, "an open request gets %d replies", replies)
		} else {
			c.expect(len(x.Lines)+len(x.Events) == 0, "a request that is closed gets %s", x.Lines)
		}
	}
	switch command := x.command.(type) {
	case provider.Open:
		c.inquiry = command.Inquiry
	case provider.Prompt:
		c.expect(c.ready && (c.turn == nil || c.turn.run == ""), "the last prompt's turn, or the handshake, has not ended")
		if c.turn != nil && c.turn.run != "" {
			c.overtaken++
		}
		c.turn = &turn{run: command.Run, steers: map[string]bool{}}
		c.runs[command.Run] = true
	case provider.Steer:
		if c.turn != nil {
			c.turn.steers[command.Item] = true
		}
	case provider.Answer:
		answered(command.Ref)
	case provider.Cancel:
		answered(command.Ref)
	}
}

// spoke checks who an event is from. One that was never announced, or has ended, speaks
// for the session: it may say and ask things, but it has no end and cannot be probed.
func (c *contract) spoke(event provider.Event) {
	from := event.From
	c.promise(from.Run == "" || c.runs[from.Run], "%s speaks, and was never prompted", from.Run)
	switch fact := event.Fact.(type) {
	case provider.SubagentEnded, provider.Probed:
		c.promise(c.subagents[from.Subagent], "%T is from %+v, which is no subagent at work", fact, from)
	case provider.TurnStarted, provider.TurnEnded, provider.Steered:
		c.promise(from.Subagent == "", "%T is from a subagent", fact)
	case provider.SubagentStarted:
		c.expect(!c.strangers[fact.Ref], "%s spoke before it was announced", fact.Ref)
	}
	if _, known := c.subagents[from.Subagent]; !known {
		c.strangers[from.Subagent] = true
	}
}

func (c *contract) happened(event provider.Event, replies int) {
	switch fact := event.Fact.(type) {
	case provider.Ready:
		c.promise(!c.ready, "the handshake ends twice")
		c.promise(fact.Conversation != "" || c.inquiry, "it is ready without a conversation")
		c.ready = true
	case provider.Unresumable:
		c.promise(!c.ready, "the handshake ends twice")
		c.over = true
	case provider.Broken:
		c.promise(fact.Error != "", "it is broken without a reason")
		c.over = true
	case provider.TurnStarted:
		c.expect(c.ready && c.turn == nil, "a turn starts within another, or within the handshake")
		c.turn = cmp.Or(c.turn, &turn{steers: map[string]bool{}})
	case provider.TurnEnded:
		if c.turn == nil {
			c.overtaken--
		}
		c.promise(c.overtaken >= 0, "a turn ends that is not open")
		c.expect(c.turn == nil || event.From.Run == "" || event.From.Run == c.turn.run, "the end is that of %s", event.From.Run)
		c.promise(!fact.RateLimited || fact.Status == record.Failed, "a rate limit ends a turn that has not failed")
		c.ending(fact.Status, record.Completed)
		c.turn = nil
	case provider.Planned:
		c.promise(fact.Text != "" || len(fact.Steps) > 0, "a plan is empty")
	case provider.Steered:
		c.promise(c.turn != nil && c.turn.steers[fact.Item], "%s is steered twice, or outside its turn", fact.Item)
		if c.turn != nil {
			delete(c.turn.steers, fact.Item)
		}
	case provider.ItemStarted:
		open, used := c.items[fact.Ref]
		c.promise(fact.Ref != "" && (open || !used), "the item's ref %q is not new", fact.Ref)
		c.items[fact.Ref] = true
	case provider.ItemText:
		c.promise(c.items[fact.Ref], "the item %q gets text, and is not open", fact.Ref)
	case provider.ItemEnded:
		c.promise(c.items[fact.Ref], "the item %q ends, and is not open", fact.Ref)
		c.ending(fact.Status, record.Done)
		c.items[fact.Ref] = false
	case provider.Asked:
		_, used := c.requests[fact.Ref]
		_, shown := c.items[fact.Item]
		c.promise(fact.Ref != "" && !used, "the request's ref %q is not new", fact.Ref)
		c.promise(slices.Contains(fact.Decisions, record.Deny), "the request does not offer deny")
		c.expect(fact.Item == "" || shown, "the request holds up %q, which was never shown", fact.Item)
		c.requests[fact.Ref] = true
	case provider.Withdrew:
		open, asked := c.requests[fact.Ref]
		c.promise(open || !asked, "the request %q is withdrawn, and is closed", fact.Ref)
		c.expect((replies > 0) == c.repliesToWithdrawn, "a withdrawal comes with %d replies", replies)
		c.requests[fact.Ref] = false
	case provider.SubagentStarted:
		c.promise(fact.Ref != "" && !c.subagents[fact.Ref], "the subagent %q starts while at work", fact.Ref)
		c.subagents[fact.Ref] = true
	case provider.SubagentEnded:
		c.ending(fact.Status, record.Completed)
		c.subagents[event.From.Subagent] = false
	}
}

func (c *contract) ending(status, success record.Status) {
	c.promise(status == success || status == record.Failed || status == record.Interrupted, "%q is no way to end", status)
}
