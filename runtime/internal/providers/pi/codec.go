// Package pi is the codec for Pi's RPC mode, and the extension that makes Pi ask.
//
// Its Profile writes that extension to disk, and reads Pi's files. The codec itself does no I/O.
package pi

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

type object = map[string]any

// Pi names no turn, so every event is the latest turn's.
var latest provider.Speaker

type codec struct {
	calls wire.Calls[response]
	refs  int // how many items and requests have been given one

	open         provider.Open
	greeting     greeting
	conversation conversation
	model        model // the one that Pi has selected, as last heard
	meter        meter

	turn       *turn  // nil between turns
	running    bool   // Pi owes an agent_settled
	aborts     int    // how many have had no response
	lastQueued string // the newest message in Pi's steering queue

	speech speech
	tools  map[string]*tool // the open ones, by Pi's id

	dialogs []*dialog // the open ones, oldest first
}

// New returns a codec for one process.
func New() provider.Codec {
	return &codec{tools: map[string]*tool{}}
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
		c.interrupt(&step)
	case provider.Answer:
		c.answer(&step, command)
	case provider.Cancel:
		c.cancel(&step, command.Ref)
	}
	return step
}

var errNoType = errors.New("a message without a type")

func (c *codec) Decode(line []byte) (step provider.Step, err error) {
	// Nearly every line is a delta, so that is read along with the type.
	var head struct {
		Type  string `json:"type"`
		Delta delta  `json:"assistantMessageEvent"`
		Usage usage  `json:"usage"`
	}
	unread := wire.Unmarshal(line, &head) // a delta of another shape leaves the type readable
	switch head.Type {
	case "":
		err = cmp.Or(unread, errNoType)
	case "message_update":
		err = unread
		if err == nil {
			c.messageUpdated(&step, head.Delta, head.Usage)
		}
	case "response":
		err = wire.Handle(&step, line, c.respond)
	case "extension_ui_request":
		err = c.dialogOpened(&step, line)
	case "agent_start":
		c.agentStarted(&step)
	case "agent_settled":
		err = wire.Handle(&step, line, c.agentSettled)
	case "message_end":
		err = wire.Handle(&step, line, c.messageEnded)
	case "tool_execution_start", "tool_execution_update", "tool_execution_end":
		err = wire.Handle(&step, line, c.useTool)
	case "queue_update":
		err = wire.Handle(&step, line, c.queueChanged)
	case "compaction_start":
		c.compactionStarted(&step)
	case "compaction_end":
		err = wire.Handle(&step, line, c.compactionEnded)
	case "entry_appended":
		err = wire.Handle(&step, line, entryAppended)
	case "auto_retry_start":
		err = wire.Handle(&step, line, noteRetry)
	case "extension_error":
		err = wire.Handle(&step, line, c.extensionFailed)
	}
	return step, err
}

// response has the fields of the responses to every command that Reeve gives.
type response struct {
	ID      string `json:"id"`
	Success bool   `json:"success"`
	Error   string `json:"error"`
	Data    struct {
		Disposition string         `json:"disposition"`
		SessionID   string         `json:"sessionId"`
		IsStreaming bool           `json:"isStreaming"`
		Model       model          `json:"model"`
		Effort      string         `json:"thinkingLevel"`
		Models      []model        `json:"models"`
		Commands    []slashCommand `json:"commands"`
	} `json:"data"`
}

func (r response) problem() string { return cmp.Or(r.Error, "Pi gave no reason") }

func (c *codec) call(step *provider.Step, command object, onResponse func(*provider.Step, response)) {
	command["id"] = c.calls.Add(onResponse)
	step.Lines = append(step.Lines, wire.Marshal(command))
}

func (c *codec) respond(step *provider.Step, r response) {
	c.calls.Resolve(step, r.ID, r)
}

func (c *codec) newRef() string {
	c.refs++
	return strconv.Itoa(c.refs)
}
