package acp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// openCode is OpenCode's dialect. Much of what ACP leaves out comes from Reeve's plugin, in the same process.
type openCode struct {
	plain
	hasPlugin bool
	asking    []pluginReport     // oldest first
	filled    int64              // the tokens in the conversation, as of the latest call
	todos     map[string][]entry // by the id of each open call of its tool for those
	inquiry   openCodeInquiry
}

func (o *openCode) warning() string {
	if o.hasPlugin {
		return ""
	}
	return "OpenCode has not loaded Reeve's plugin; OPENCODE_PURE and --pure keep it out. So a reply that is cut short counts as " +
		"complete, and MCP calls, web requests and a shell line such as `> file` run unasked, unless your own rules say otherwise."
}

func (*openCode) dropsPaths() bool { return true }

// usualEffort is the model's own. Over ACP, OpenCode would take the first that the model has, or the conversation's last.
func (*openCode) usualEffort() string { return "default" }

// compacts needs no offer, since OpenCode does not list its own /compact. An offered command of that name would run in its place.
func (*openCode) compacts(offered []command) (takesInstructions bool, _ error) {
	if slices.ContainsFunc(offered, func(c command) bool { return c.Name == compactCommand }) {
		return false, errors.New("a command of your own named compact hides OpenCode's: rename it")
	}
	return false, nil
}

// mediaBlock leaves it to the plugin to refuse what the model cannot read. OpenCode would give the model an error in its place, and go on.
func (o *openCode) mediaBlock(t promptCapabilities, file record.File) (object, error) {
	if !o.hasPlugin {
		return nil, fmt.Errorf("without Reeve's plugin, OpenCode might keep %q from the model without a word, so the prompt was not sent", file.Name)
	}
	return o.plain.mediaBlock(t, file)
}

func (o *openCode) begin(*turn) {
	o.asking = nil
	o.todos = map[string][]entry{}
}

// usageUpdated takes only the window's size, if the plugin has given the rest for each call.
func (o *openCode) usageUpdated(step *provider.Step, c *codec, u usageUpdate) {
	if o.hasPlugin {
		u = usageUpdate{Used: cmp.Or(o.filled, u.Used), Size: u.Size}
	}
	o.plain.usageUpdated(step, c, u)
}

func (o *openCode) planOf(news toolCall) (_ []entry, isHidden bool) {
	todos, isOpen := o.todos[news.ID]
	// A call's first title is the name of its tool.
	if !isOpen && (o.todos == nil || news.Status != "pending" || news.Kind != "other" || news.Title != "todowrite") {
		return nil, false
	}
	var input struct {
		Todos []entry `json:"todos"`
	}
	if wire.UnmarshalInput(news.RawInput, &input) == nil {
		todos = input.Todos
	}
	o.todos[news.ID] = todos
	if _, isOver := toolEndings[news.Status]; isOver {
		delete(o.todos, news.ID)
	}
	if news.Status != "completed" {
		return nil, true
	}
	return todos, true
}
