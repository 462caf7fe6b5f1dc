package pi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// speech is the model's reply so far. Pi's blocks can interleave, so each kind has one item.
type speech struct{ reasoning, message spoken }

type spoken struct {
	ref   string
	block int // the index of the latest
}

type delta struct {
	Type  string `json:"type"`
	Block int    `json:"contentIndex"`
	Text  string `json:"delta"`
}

func (c *codec) messageUpdated(step *provider.Step, d delta, soFar usage) {
	c.stream(step, d)
	c.meter.progress(step, soFar)
}

func (c *codec) stream(step *provider.Step, d delta) {
	switch d.Type {
	case "text_delta":
		c.speak(step, &c.speech.message, record.ItemMessage, d)
	case "thinking_delta":
		c.speak(step, &c.speech.reasoning, record.ItemReasoning, d)
	}
}

func (c *codec) speak(step *provider.Step, item *spoken, kind record.ItemKind, d delta) {
	switch {
	case d.Text == "":
		return
	case item.ref == "":
		item.ref = c.newRef()
		step.Emit(latest, provider.ItemStarted{Ref: item.ref, Kind: kind})
	case item.block != d.Block:
		d.Text = "\n\n" + d.Text
	}
	item.block = d.Block
	step.Emit(latest, provider.ItemText{Ref: item.ref, Text: d.Text})
}

type message struct {
	Role       string  `json:"role"`
	Content    content `json:"content"`
	Display    bool    `json:"display"`
	StopReason string  `json:"stopReason"`
	Error      string  `json:"errorMessage"`
	IsError    bool    `json:"isError"`
	Usage      usage   `json:"usage"`

	Provider      string  `json:"provider"`
	Model         string  `json:"model"`
	ResponseModel string  `json:"responseModel"` // as the server names it
	Began         int64   `json:"timestamp"`     // in milliseconds, as is the next
	Took          float64 `json:"durationMs"`
}

// content is a list of blocks, or on the wire just a string.
type content []block

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return wire.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return wire.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		switch b.Type {
		case "text":
			texts = append(texts, b.Text)
		case "image":
			texts = append(texts, "[image]")
		}
	}
	return strings.Join(texts, "\n")
}

type messageEnd struct {
	Message message `json:"message"`
}

func (c *codec) messageEnded(step *provider.Step, event messageEnd) {
	m := event.Message
	if m.Role == "user" || m.Role == "assistant" {
		c.markStored(step)
	}
	switch {
	case m.Role == "assistant":
		c.endSpeech(step, m)
		c.meter.finish(step, m.Usage)
		c.followModel(step, m)
		if c.turn != nil {
			c.turn.modelReplied(step, m)
		}
	case m.Role == "toolResult" && c.turn != nil:
		c.turn.toolReplied(step, m)
	case m.Role == "user" && c.turn != nil:
		c.turn.steers.confirm(step, m.Content.text())
		c.checkImages(step, m)
	case m.Role == "custom" && m.Display:
		step.Emit(latest, provider.Notice{Text: m.Content.text()})
	}
}

var cutShort = map[string]record.Status{"error": record.Failed, "aborted": record.Interrupted}

func (c *codec) endSpeech(step *provider.Step, m message) {
	if c.speech == (speech{}) { // an extension's model need not stream
		for i, b := range m.Content {
			c.stream(step, delta{Type: b.Type + "_delta", Block: i, Text: b.Text + b.Thinking})
		}
	}
	for _, item := range []spoken{c.speech.reasoning, c.speech.message} {
		if item.ref != "" {
			step.Emit(latest, provider.ItemEnded{Ref: item.ref, Status: cmp.Or(cutShort[m.StopReason], record.Done)})
		}
	}
	c.speech = speech{}
}

type retry struct {
	Problem     string `json:"errorMessage"`
	Attempt     int    `json:"attempt"`
	MaxAttempts int    `json:"maxAttempts"`
}

func noteRetry(step *provider.Step, r retry) {
	step.Emit(latest, provider.Notice{Text: fmt.Sprintf("The model failed, and Pi tries again (%d of %d): %s", r.Attempt, r.MaxAttempts, r.Problem)})
}

type extensionError struct {
	Extension string `json:"extensionPath"`
	Event     string `json:"event"`
	Error     string `json:"error"`
}

// extensionFailed is the only sign that a command has failed: Pi still responds that it was handled.
func (c *codec) extensionFailed(step *provider.Step, e extensionError) {
	text := fmt.Sprintf("Pi's extension %s failed: %s", e.Extension, e.Error)
	step.Emit(latest, provider.Notice{Text: text})
	if e.Event == "command" && c.turn != nil {
		c.turn.refusal = text
	}
}
