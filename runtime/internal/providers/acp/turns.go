package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type promptResult struct {
	StopReason string          `json:"stopReason"`
	Usage      usage           `json:"usage"`
	Meta       json.RawMessage `json:"_meta"`
	err        error           // in place of all that
}

// turn is what is known of the latest prompt's turn.
type turn struct {
	isUnsent    bool   // the agent has yet to be told of it
	command     string // the name of the slash command that it began with, if any
	worked      bool
	used        record.Usage
	unfinished  string // why it is not done, if the agent will say that it is
	refusal     string // why the prompt was not taken, if the agent will fail it without saying
	rateLimited bool   // if it fails, that is why
}

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	attached, err := c.attached(prompt)
	switch {
	case err != nil:
		refuse(step, err)
	case prompt.Compact:
		c.compact(step, prompt.Text)
	default:
		c.send(step, c.textOf(prompt), attached)
	}
}

// refuse ends a turn of which the agent has not been told.
func refuse(step *provider.Step, why error) {
	step.Emit(latest, provider.TurnEnded{Status: record.Failed, Error: why.Error()})
}

func (c *codec) send(step *provider.Step, text string, attached []object) {
	c.root.begin(step)
	c.turn = &turn{command: commandName(text)}
	c.dialect.begin(c.turn)
	blocks := []object{{"type": "text", "text": text}}
	if c.setup.Instructions != "" && (!c.dialect.isCommand(text) || c.beginsWithPath(text)) {
		blocks = slices.Insert(blocks, 0, object{"type": "text", "text": c.setup.Instructions})
	}
	params := object{"sessionId": c.session, "prompt": slices.Concat(blocks, attached)}
	jsonrpc.Call(&c.peer, step, "session/prompt", params, func(step *provider.Step, result promptResult, err error) {
		result.err = err
		total := c.dialect.end(step, c, result)
		c.root.end()
		unreported := c.turn.unreported(total)
		c.turn.used = c.turn.used.Plus(unreported)
		ended := c.checked(turnEnded(result.StopReason, err))
		ended.Spent = unreported
		ended.RateLimited = c.turn.rateLimited && ended.Status == record.Failed
		// An agent may forget a prompt that it did not finish, and the instructions with it.
		if ended.Status == record.Completed && len(blocks) > 1 {
			c.setup.Instructions = ""
		}
		step.Emit(latest, ended)
	})
}

func (c *codec) interrupt(step *provider.Step) {
	switch {
	case c.turn.isUnsent:
		c.turn.isUnsent = false
		step.Emit(latest, provider.TurnEnded{Status: record.Interrupted})
	case c.root.working:
		c.peer.Notify(step, "session/cancel", object{"sessionId": c.session})
	}
}

// checked fails a turn that the agent calls complete, and that was not.
func (c *codec) checked(ended provider.TurnEnded) provider.TurnEnded {
	t := c.turn
	switch {
	case t.refusal != "":
		return provider.TurnEnded{Status: record.Failed, Error: t.refusal}
	case ended.Status != record.Completed:
		return ended
	case t.unfinished != "":
		return provider.TurnEnded{Status: record.Failed, Error: t.unfinished}
	case t.command != "" && !t.worked && t.used.Tokens() == 0 && !c.offers(t.command):
		return provider.TurnEnded{Status: record.Failed, Error: fmt.Sprintf(
			"the agent did nothing for /%s, which is not among the commands that it offers: to send it as text, begin with another word", t.command)}
	}
	return ended
}

func turnEnded(stopReason string, err error) provider.TurnEnded {
	switch {
	case err != nil:
		return provider.TurnEnded{Status: record.Failed, Error: err.Error()}
	case stopReason == "end_turn":
		return provider.TurnEnded{Status: record.Completed}
	case stopReason == "cancelled":
		return provider.TurnEnded{Status: record.Interrupted}
	}
	return provider.TurnEnded{Status: record.Failed, Error: stoppedEarly(cmp.Or(stopReason, "it gave no reason"))}
}

func stoppedEarly(reason string) string { return "the agent stopped before it was done: " + reason }
