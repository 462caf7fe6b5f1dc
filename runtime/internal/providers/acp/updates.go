package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// speech is the open message or reasoning. ACP only sends chunks: consecutive ones are one item.
type speech struct {
	ref       string
	kind      record.ItemKind
	messageID string
}

// tool is an open tool call. Updates leave out what has not changed, and repeat all output so far.
type tool struct {
	ref    string
	call   toolCall
	output string
	inTurn bool // and so closes with it
}

type toolCall struct {
	ID       string          `json:"toolCallId"`
	Title    string          `json:"title"`
	Kind     string          `json:"kind"`
	Status   string          `json:"status"`
	RawInput json.RawMessage `json:"rawInput"`
	Content  []toolContent   `json:"content"`
}

type toolContent struct {
	Type    string `json:"type"`
	Content block  `json:"content"`
	Path    string `json:"path"`
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// update is a session/update, with its content read as one kind of update has it.
type update[Body any] struct {
	Session string `json:"sessionId"`
	Update  Body   `json:"update"`
}

type chunk struct {
	Kind      string `json:"sessionUpdate"`
	MessageID string `json:"messageId"`
	Content   block  `json:"content"`
}

func (c *codec) update(step *provider.Step, params json.RawMessage) error {
	// Nearly every update is a chunk, so it is read as one first. Other kinds
	// have other content, which is an error here but leaves the kind readable.
	var first update[chunk]
	err := json.Unmarshal(params, &first)
	if first.Session != c.session && first.Session != "" {
		return nil // a subagent's, whose words are not the run's
	}
	switch u := first.Update; u.Kind {
	case "agent_message_chunk":
		c.speak(step, record.ItemMessage, u)
	case "agent_thought_chunk":
		c.speak(step, record.ItemReasoning, u)
	case "tool_call", "tool_call_update":
		var second update[toolCall]
		if err = json.Unmarshal(params, &second); err == nil && (u.Kind == "tool_call" || c.tools[second.Update.ID] != nil) {
			c.useTool(step, second.Update)
		}
	default:
		return nil
	}
	return err
}

func (c *codec) newRef() string {
	c.items++
	return strconv.Itoa(c.items)
}

func (c *codec) speak(step *provider.Step, kind record.ItemKind, u chunk) {
	text := u.Content.Text
	if u.Content.Type != "text" && u.Content.Type != "" {
		text = fmt.Sprintf("[%s]", u.Content.Type)
	}
	if text == "" {
		return
	}
	if c.speech.kind != kind || c.speech.messageID != u.MessageID {
		c.endSpeech(step)
		c.speech = speech{ref: c.newRef(), kind: kind, messageID: u.MessageID}
		step.Emit(latest, provider.ItemStarted{Ref: c.speech.ref, Kind: kind})
	}
	step.Emit(latest, provider.ItemText{Ref: c.speech.ref, Text: text})
}

func (c *codec) endSpeech(step *provider.Step) {
	if c.speech.ref != "" {
		step.Emit(latest, provider.ItemEnded{Ref: c.speech.ref, Status: record.Done})
		c.speech = speech{}
	}
}

func (c *codec) useTool(step *provider.Step, news toolCall) {
	t := c.tools[news.ID]
	isNew := t == nil
	if isNew {
		c.endSpeech(step)
		t = &tool{ref: c.newRef(), inTurn: c.inTurn}
		c.tools[news.ID] = t
	}
	before := t.call.Title
	t.call = t.call.with(news)
	if isNew || t.call.Title != before {
		step.Emit(latest, provider.ItemStarted{Ref: t.ref, Kind: record.ItemTool, Title: t.call.Title})
	}
	status, over := toolEndings[news.Status]
	output := t.call.output()
	added, continues := strings.CutPrefix(output, t.output)
	if !continues && output != "" {
		added = "\n" + output
	}
	// Output that replaces the last, such as a rolling tail, is stored only as it ends up.
	if added != "" && (continues || over) {
		t.output = output
		step.Emit(latest, provider.ItemText{Ref: t.ref, Text: added})
	}
	if over {
		delete(c.tools, news.ID)
		step.Emit(latest, provider.ItemEnded{Ref: t.ref, Status: status})
	}
	if news.Status == "failed" {
		c.callFailed(step, news.ID)
	}
}

var toolEndings = map[string]record.Status{"completed": record.Done, "failed": record.Failed}

// with returns the call with the fields that news has replaced.
func (call toolCall) with(news toolCall) toolCall {
	call.Title, call.Kind = cmp.Or(news.Title, call.Title), cmp.Or(news.Kind, call.Kind)
	if news.RawInput != nil {
		call.RawInput = news.RawInput
	}
	if news.Content != nil {
		call.Content = news.Content
	}
	return call
}

func (call toolCall) output() string {
	var texts []string
	for _, content := range call.Content {
		if content.Type == "content" && content.Content.Text != "" {
			texts = append(texts, content.Content.Text)
		}
	}
	return strings.Join(texts, "\n")
}
