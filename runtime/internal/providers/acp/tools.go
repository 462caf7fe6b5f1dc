package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// tool is an open tool call. Updates leave out what has not changed, and repeat all output so far.
type tool struct {
	ref        string
	firstTitle string
	call       toolCall
	output     wire.Output
	inTurn     bool // and so closes with it
}

type toolCall struct {
	ID       string          `json:"toolCallId"`
	Title    string          `json:"title"`
	Kind     string          `json:"kind"`
	Status   string          `json:"status"`
	RawInput json.RawMessage `json:"rawInput"`
	Content  []toolContent   `json:"content"`
	Places   []place         `json:"locations"`
	Meta     json.RawMessage `json:"_meta"`
}

type place struct {
	Path string `json:"path"`
}

type toolContent struct {
	Type    string `json:"type"`
	Content block  `json:"content"`
	Path    string `json:"path"`
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

func (c *codec) toolChanged(step *provider.Step, v *voice, news toolCall, isAnnounced bool) {
	var (
		plan     []entry
		isHidden bool
	)
	if v == c.root {
		plan, isHidden = c.dialect.planOf(news)
	}
	switch {
	case !isHidden && (isAnnounced || v.tools[news.ID] != nil):
		c.useTool(step, v, news)
	case isHidden && news.Status == "failed": // nothing else would show that
		c.useTool(step, v, news)
	}
	v.planned(step, plan)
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
	added := t.output.Added(t.call.output(), over)
	if added != "" {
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
	call.Title = cmp.Or(news.Title, call.Title)
	call.Kind = cmp.Or(news.Kind, call.Kind)
	if wire.Present(news.RawInput) != nil {
		call.RawInput = news.RawInput
	}
	if news.Content != nil {
		call.Content = news.Content
	}
	if news.Places != nil {
		call.Places = news.Places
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
