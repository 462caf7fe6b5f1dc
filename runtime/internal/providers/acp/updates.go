package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// voice is what is open in one ACP session: the thread's own, or a subagent's.
type voice struct {
	from    provider.Speaker
	working bool
	speech  speech
	tools   map[string]*tool // the open ones, by the agent's id
	failed  []string         // the ids of the latest calls that failed in this turn
}

func newVoice(from provider.Speaker) *voice { return &voice{from: from, tools: map[string]*tool{}} }

func (v *voice) begin(step *provider.Step) {
	v.endSpeech(step)
	v.working = true
}

// end forgets the items that close with their turn or subagent.
func (v *voice) end() {
	v.working, v.speech, v.failed = false, speech{}, nil
	maps.DeleteFunc(v.tools, func(_ string, t *tool) bool { return t.inTurn })
}

// voiceOf returns nil for a session that was never announced.
func (c *codec) voiceOf(session string) *voice {
	if session == c.session || session == "" {
		return c.root
	}
	if child := c.children.byID[session]; child != nil {
		return child.voice
	}
	return nil
}

// speech is the open message or reasoning. ACP only sends chunks: consecutive ones are one item.
type speech struct {
	ref       string
	kind      record.ItemKind
	messageID string
}

// tool is an open tool call. Updates leave out what has not changed, and repeat all output so far.
type tool struct {
	ref        string
	firstTitle string
	call       toolCall
	output     string
	inTurn     bool // and so closes with it
}

type toolCall struct {
	ID       string          `json:"toolCallId"`
	Title    string          `json:"title"`
	Kind     string          `json:"kind"`
	Status   string          `json:"status"`
	RawInput json.RawMessage `json:"rawInput"`
	Content  []toolContent   `json:"content"`
	Meta     json.RawMessage `json:"_meta"`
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
	err := wire.Unmarshal(params, &first)
	v := c.voiceOf(first.Session)
	if v == nil {
		return nil // whoever it is, its words are not the run's
	}
	switch u := first.Update; u.Kind {
	case "agent_message_chunk":
		c.speak(step, v, record.ItemMessage, u)
	case "agent_thought_chunk":
		c.speak(step, v, record.ItemReasoning, u)
	case "tool_call", "tool_call_update":
		var second update[toolCall]
		if err = json.Unmarshal(params, &second); err == nil && (u.Kind == "tool_call" || v.tools[second.Update.ID] != nil) {
			c.useTool(step, v, second.Update)
		}
	case "subagent_update":
		var second update[subagentUpdate]
		if err = json.Unmarshal(params, &second); err == nil {
			c.subagentChanged(step, v, second.Update)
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

func (c *codec) speak(step *provider.Step, v *voice, kind record.ItemKind, u chunk) {
	text := u.Content.Text
	if u.Content.Type != "text" && u.Content.Type != "" {
		text = fmt.Sprintf("[%s]", u.Content.Type)
	}
	if text == "" {
		return
	}
	if v.speech.kind != kind || v.speech.messageID != u.MessageID {
		v.endSpeech(step)
		v.speech = speech{ref: c.newRef(), kind: kind, messageID: u.MessageID}
		step.Emit(v.from, provider.ItemStarted{Ref: v.speech.ref, Kind: kind})
	}
	step.Emit(v.from, provider.ItemText{Ref: v.speech.ref, Text: text})
}

func (v *voice) endSpeech(step *provider.Step) {
	if v.speech.ref != "" {
		step.Emit(v.from, provider.ItemEnded{Ref: v.speech.ref, Status: record.Done})
		v.speech = speech{}
	}
}

func (c *codec) useTool(step *provider.Step, v *voice, news toolCall) {
	t := v.tools[news.ID]
	isNew := t == nil
	if isNew {
		v.endSpeech(step)
		t = &tool{ref: c.newRef(), firstTitle: news.Title, inTurn: v.working}
		v.tools[news.ID] = t
	}
	before := t.call.Title
	t.call = t.call.with(news)
	if isNew || t.call.Title != before {
		step.Emit(v.from, provider.ItemStarted{Ref: t.ref, Kind: record.ItemTool, Title: t.call.Title})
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
		step.Emit(v.from, provider.ItemText{Ref: t.ref, Text: added})
	}
	if over {
		delete(v.tools, news.ID)
		step.Emit(v.from, provider.ItemEnded{Ref: t.ref, Status: status})
	}
	if news.Status == "failed" {
		c.callFailed(step, v, news.ID)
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
