package claude

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// speech is what the main agent is saying or thinking. A subagent's arrives whole.
type speech struct {
	message string // the id of the last that was streamed
	ref     string // its open item, if it has one
	kind    record.ItemKind
}

// block is a part of a message, or of a streamed part.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`

	Call    string  `json:"tool_use_id"`
	Content content `json:"content"`
	IsError bool    `json:"is_error"`
}

func (b block) words() (record.ItemKind, string) {
	if b.Thinking != "" {
		return record.ItemReasoning, b.Thinking
	}
	return record.ItemMessage, b.Text
}

type content []block

// UnmarshalJSON takes a list of blocks or a string. A server's own tools give yet other shapes, which are not shown.
func (c *content) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[':
		return wire.Unmarshal(data, (*[]block)(c))
	case '"':
		*c = content{{Type: "text"}}
		return wire.Unmarshal(data, &(*c)[0].Text)
	}
	return nil
}

func (c content) text() string {
	texts := make([]string, len(c))
	for i, b := range c {
		texts[i] = b.Text
		if b.Type != "text" {
			texts[i] = "[" + b.Type + "]"
		}
	}
	return strings.Join(texts, "\n")
}

func (c *codec) startItem(step *provider.Step, from provider.Speaker, kind record.ItemKind, title string) (ref string) {
	if from == mainAgent {
		c.announceTurn(step, false)
	}
	c.lastItem++
	ref = strconv.Itoa(c.lastItem)
	step.Emit(from, provider.ItemStarted{Ref: ref, Kind: kind, Title: title})
	return ref
}

func endItem(step *provider.Step, from provider.Speaker, ref, text string, status record.Status) {
	if text != "" {
		step.Emit(from, provider.ItemText{Ref: ref, Text: text})
	}
	step.Emit(from, provider.ItemEnded{Ref: ref, Status: status})
}

type streamEvent struct {
	Parent string `json:"parent_tool_use_id"`
	Event  struct {
		Type    string `json:"type"`
		Message struct {
			ID    string `json:"id"`
			Usage tokens `json:"usage"`
		} `json:"message"`
		Delta struct {
			block
			Stop string `json:"stop_reason"`
		} `json:"delta"`
		Usage tokens `json:"usage"`
	} `json:"event"`
}

// streamed keeps an item open across blocks of one kind: citations cut a reply into many.
func (c *codec) streamed(step *provider.Step, m streamEvent) {
	if m.Parent != "" {
		return
	}
	switch m.Event.Type {
	case "message_start":
		c.endSpeech(step, record.Interrupted) // its stream broke, and this is another attempt
		c.speech.message = m.Event.Message.ID
		c.announceTurn(step, false)
		c.meter.message = tokens{}
		c.count(step, mainAgent, &c.meter.message, m.Event.Message.Usage)
	case "message_delta":
		c.count(step, mainAgent, &c.meter.message, m.Event.Usage)
		c.reportContext(step, record.Context{Used: c.meter.message.usage().Tokens()})
		if m.Event.Delta.Stop == "tool_use" { // after any other, the turn's end is near
			c.refreshTotals(step, nil)
		}
	case "message_stop":
		c.endSpeech(step, record.Done)
	case "content_block_delta":
		kind, text := m.Event.Delta.words()
		if text == "" {
			return
		}
		if c.speech.ref == "" || c.speech.kind != kind {
			c.endSpeech(step, record.Done)
			c.speech.ref = c.startItem(step, mainAgent, kind, "")
			c.speech.kind = kind
		}
		step.Emit(mainAgent, provider.ItemText{Ref: c.speech.ref, Text: text})
	}
}

func (c *codec) endSpeech(step *provider.Step, status record.Status) {
	if c.speech.ref != "" {
		endItem(step, mainAgent, c.speech.ref, "", status)
		c.speech.ref = ""
	}
}

// utterance is an assistant's or a user's message. The latter carry the results of tools.
type utterance struct {
	origin
	UUID    string `json:"uuid"`
	Message struct {
		ID      string  `json:"id"`
		Content content `json:"content"`
		Usage   tokens  `json:"usage"`
	} `json:"message"`
	Output        json.RawMessage `json:"tool_use_result"`
	IsAPIError    bool            `json:"is_api_error_message"`
	APIStatus     int             `json:"api_error_status"`
	APIDetails    limitNews       `json:"api_error_params"`
	CommandOutput string          `json:"local_command_source"`
	// Command is set on what a slash command says when it has not done its work.
	Command struct {
		Outcome string `json:"kind"`
	} `json:"local_command_outcome"`
}

func (c *codec) said(step *provider.Step, m utterance) {
	from := m.speaker()
	streamed := from == mainAgent && m.Message.ID == c.speech.message
	if from == mainAgent && !streamed {
		c.endSpeech(step, record.Interrupted)
	}
	if streamed && c.run.isOpen() {
		c.run.lastSaid = m.UUID
	}
	if m.Command.Outcome != "" {
		c.commandError = m.Message.Content.text()
	}
	if m.APIStatus == http.StatusTooManyRequests {
		refusedByLimit(step, m.APIDetails)
	}
	if m.IsAPIError { // the end of the turn or task repeats it
		return
	}
	if c.compacted && m.CommandOutput != "" { // an earlier command's, which the compaction has kept
		return
	}
	if t := c.tasks[m.Agent]; t != nil {
		c.countSubagent(step, t, m.Message.ID, m.Message.Usage)
	}
	for _, b := range m.Message.Content {
		if b.Type == "tool_use" && c.tools[b.ID] == nil {
			if streamed {
				c.endSpeech(step, record.Done)
			}
			c.toolCalled(step, from, b)
		} else if kind, text := b.words(); text != "" && !streamed {
			endItem(step, from, c.startItem(step, from, kind, ""), text, record.Done)
		}
	}
}

// forgetItems is for a speaker whose end closes them.
func (c *codec) forgetItems(from provider.Speaker) {
	maps.DeleteFunc(c.tools, func(_ string, t *tool) bool { return t.from == from })
	if from == mainAgent {
		c.speech = speech{}
	}
}
