package codex

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	if c.run == nil || c.run.ended {
		c.run = &run{}
	}
	r := c.run // if Codex has begun a turn by itself, the prompt joins it
	r.from = provider.Speaker{Run: prompt.Run}
	r.starting = true
	isUnsupported := func(file record.File) bool { return !file.IsImage() && file.MediaType != record.MediaText }
	switch name, rest := wire.SlashWord(prompt.Text); {
	case slices.ContainsFunc(prompt.Attachments, isUnsupported):
		c.failToStart(step, r, "Codex takes only images and text as attachments")
	case prompt.Compact:
		if prompt.Text != "" {
			step.Emit(r.from, provider.Notice{Text: "Codex takes no instructions for a compaction, so yours are not used."})
		}
		c.compact(step, r)
	case prompt.Literal: // only a person ends plan mode
		c.sendPrompt(step, r, prompt, c.mode)
	case name == "":
		c.sendPrompt(step, r, prompt, defaultMode)
	default:
		c.command(step, r, prompt, name, rest)
	}
}

// sendPrompt first asks for the skills, if text that must be literal may mention one.
func (c *codec) sendPrompt(step *provider.Step, r *run, prompt provider.Prompt, mode string) {
	mayMention := func(file record.File) bool { return !file.IsImage() && mention().MatchString(wire.TextOf(file)) }
	start := func(step *provider.Step, known skills) { c.startTurn(step, r, inputOf(prompt, known), mode) }
	if prompt.Literal && mention().MatchString(prompt.Text) || slices.ContainsFunc(prompt.Attachments, mayMention) {
		c.listSkills(step, start)
	} else {
		start(step, skills{})
	}
}

func inputOf(prompt provider.Prompt, known skills) []object {
	parts := input(prompt.Text)
	if prompt.Literal {
		parts = known.literal(prompt.Text)
	}
	for _, file := range prompt.Attachments {
		if file.IsImage() {
			parts = append(parts, object{"type": "image", "url": "data:" + file.MediaType + ";base64," + base64.StdEncoding.EncodeToString(file.Data)})
		} else {
			parts = append(parts, known.literal(wire.TextOf(file))...)
		}
	}
	return parts
}

func input(texts ...string) (parts []object) {
	for _, text := range texts {
		parts = append(parts, object{"type": "text", "text": text})
	}
	return parts
}

func (c *codec) failToStart(step *provider.Step, r *run, reason string) {
	r.starting = false
	r.compacting = false
	c.endRun(step, provider.TurnEnded{Status: record.Failed, Error: reason})
}

func (c *codec) startTurn(step *provider.Step, r *run, parts []object, mode string) {
	params := object{"threadId": c.root, "input": parts, "additionalContext": c.additionalContext()}
	maps.Copy(params, c.sandbox)
	if mode != c.mode {
		params["collaborationMode"] = c.collaboration(mode)
	}
	jsonrpc.Call(&c.peer, step, "turn/start", params, func(step *provider.Step, result turnParams, err error) {
		if err != nil {
			c.failToStart(step, r, err.Error())
			return
		}
		c.mode = mode
		r.starting = false
		r.last = result.Turn.ID
		t := c.remember(result.Turn.ID, r)
		if t.ending != nil {
			c.endRun(step, *t.ending)
		}
	})
}
