package acp

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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
	// compacted is the id of the latest compaction that has ended.
	compacted string
}

func newVoice(from provider.Speaker) *voice { return &voice{from: from, tools: map[string]*tool{}} }

func (v *voice) begin(step *provider.Step) {
	v.endSpeech(step)
	v.working = true
}

// end forgets the items that close with their turn or subagent.
func (v *voice) end() {
	v.working = false
	v.speech = speech{}
	v.failed = nil
	maps.DeleteFunc(v.tools, func(_ string, t *tool) bool { return t.inTurn })
}

// voiceOf returns nil for a session that was never announced.
func (c *codec) voiceOf(session string) *voice {
	if session == c.session || session == "" {
		return c.root
	}
	if s := c.subagents.byID[session]; s != nil {
		return s.voice
	}
	return nil
}

// speech is the open message or reasoning. ACP only sends chunks: consecutive ones are one item.
type speech struct {
	ref       string
	kind      record.ItemKind
	messageID string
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

// signsOfWork are the kinds of update that show that a prompt had some effect.
var signsOfWork = []string{
	"agent_message_chunk", "agent_thought_chunk", "tool_call", "plan", "subagent_update", "current_mode_update", "config_option_update",
	"notice", "compaction_update",
}

func (c *codec) update(step *provider.Step, params json.RawMessage) error {
	// Nearly every update is a chunk, so it is read as one first. Other kinds
	// have other content, which is an error here but leaves the kind readable.
	var first update[chunk]
	err := wire.Unmarshal(params, &first)
	v := c.voiceOf(first.Session)
	if c.session == "" {
		v = c.root // an offer may come before the reply that names the conversation
	}
	if v == nil {
		return nil // whoever it is, its words are not the run's
	}
	u := first.Update
	if u.Kind == "available_commands_update" {
		return c.offerCommands(v, params)
	}
	if u.Kind == "usage_update" && v == c.root {
		return wire.Handle(step, params, func(step *provider.Step, u update[usageUpdate]) { c.dialect.usageUpdated(step, c, u.Update) })
	}
	if !c.ready {
		return nil // it is replaying history that the timeline already has
	}
	if slices.Contains(signsOfWork, u.Kind) {
		c.turn.worked = true
	}
	if v == c.root {
		c.dialect.updated(step, c.turn, u.Kind, params)
	}
	switch u.Kind {
	case "agent_message_chunk":
		c.speak(step, v, record.ItemMessage, u)
	case "agent_thought_chunk":
		c.speak(step, v, record.ItemReasoning, u)
	case "tool_call", "tool_call_update":
		var second update[toolCall]
		err = wire.Unmarshal(params, &second)
		if err == nil {
			c.toolChanged(step, v, second.Update, u.Kind == "tool_call")
		}
	case "plan":
		err = wire.Handle(step, params, func(step *provider.Step, u update[planUpdate]) { v.planned(step, u.Update.Entries) })
	case "notice":
		err = wire.Handle(step, params, func(step *provider.Step, u update[notice]) { v.notice(step, u.Update.Title+"\n"+u.Update.Description) })
	case "compaction_update":
		err = wire.Handle(step, params, func(step *provider.Step, u update[compactionUpdate]) { c.compacted(step, v, u.Update) })
	case "subagent_update":
		var second update[subagentUpdate]
		err = json.Unmarshal(params, &second)
		if err == nil {
			c.subagentChanged(step, v, second.Update)
		}
	default:
		return nil
	}
	return err
}

type notice struct {
	Title       string `json:"title"`
	Description string `json:"description"`
}

func (v *voice) notice(step *provider.Step, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		v.endSpeech(step)
		step.Emit(v.from, provider.Notice{Text: text})
	}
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
