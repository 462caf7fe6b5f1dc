package acp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type promptResult struct {
	StopReason string `json:"stopReason"`
	Usage      usage  `json:"usage"`
}

type usage struct {
	Input       int64 `json:"inputTokens"`
	CachedRead  int64 `json:"cachedReadTokens"`
	CachedWrite int64 `json:"cachedWriteTokens"`
	Output      int64 `json:"outputTokens"`
	Thought     int64 `json:"thoughtTokens"`
	Total       int64 `json:"totalTokens"`
}

// count includes cached tokens in the input, and thought in the output. Some
// agents already do, and the total shows which.
func (u usage) count() record.Usage {
	if u.Total == u.Input+u.CachedRead+u.CachedWrite+u.Output+u.Thought {
		u.Input += u.CachedRead + u.CachedWrite
		u.Output += u.Thought
	}
	return record.Usage{InputTokens: u.Input, CachedInputTokens: u.CachedRead, OutputTokens: u.Output}
}

// turn is what is known of the latest prompt's turn.
type turn struct {
	command    string // the name of the slash command that it began with, if any
	worked     bool
	used       record.Usage
	unfinished string // why it is not done, if the agent will say that it is
}

func (t *turn) add(step *provider.Step, more record.Usage) {
	t.used = t.used.Plus(more)
	step.Emit(latest, provider.Spent{Usage: more})
}

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	attached, err := c.takes.blocksOf(prompt.Attachments)
	if err != nil {
		step.Emit(latest, provider.TurnEnded{Status: record.Failed, Error: err.Error()})
		return
	}
	c.root.begin(step)
	text := c.textOf(prompt)
	c.turn = turn{command: commandName(text)}
	c.dialect.begin(&c.turn)
	blocks := []object{{"type": "text", "text": text}}
	if c.setup.Instructions != "" && (!c.dialect.isCommand(text) || c.beginsWithPath(text)) {
		blocks = slices.Insert(blocks, 0, object{"type": "text", "text": c.setup.Instructions})
	}
	params := object{"sessionId": c.session, "prompt": slices.Concat(blocks, attached)}
	jsonrpc.Call(&c.peer, step, "session/prompt", params, func(step *provider.Step, result promptResult, err error) {
		c.root.end()
		// An agent's own count may leave out calls that were reported as they came.
		var unreported record.Usage
		if used := result.Usage.count(); used.Tokens() >= c.turn.used.Tokens() {
			unreported = used.Beyond(c.turn.used)
			c.turn.used = used
		}
		ended := c.checked(turnEnded(result.StopReason, err))
		ended.Spent = unreported
		// An agent may forget a prompt that it did not finish, and the instructions with it.
		if ended.Status == record.Completed && len(blocks) > 1 {
			c.setup.Instructions = ""
		}
		step.Emit(latest, ended)
	})
}

// checked fails a turn that the agent calls complete, and that was not.
func (c *codec) checked(ended provider.TurnEnded) provider.TurnEnded {
	t := c.turn
	switch {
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
