package codex

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// terminalCommands belong to Codex's terminal interface. Its server would hand one to the model, which may then pretend to have run it.
var terminalCommands = strings.Fields(`
	agent agents app approvals approve apps archive btw cd clean clear compact copy debug-config delete diff exit experimental export
	fast feedback fork goal hooks ide import init keymap logout mcp memories mention model new permissions personality pets plan plugins
	ps pwd quit raw rc rename resume review rollout settings setup-default-sandbox side skills status statusline stop subagents theme
	title undo usage vim voice worktree`)

// mention matches what Codex may expand: $name, and a link whose text begins with $ or @.
var mention = regexp.MustCompile(`\[[$@]|\$[\w:-]+`)

// terminalCommand returns the one that a text begins with, if any.
func terminalCommand(text string) string {
	for word := range strings.FieldsSeq(text) {
		name, slashed := strings.CutPrefix(word, "/")
		if slashed && slices.Contains(terminalCommands, name) {
			return word
		}
		break
	}
	return ""
}

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	if c.run == nil || c.run.ended {
		c.run = &run{}
	}
	r := c.run // if Codex has begun a turn by itself, the prompt joins it
	r.from = provider.Speaker{Run: prompt.Run}
	r.starting = true
	switch command := terminalCommand(prompt.Text); {
	case prompt.Literal && mention.MatchString(prompt.Text):
		c.startLiteralTurn(step, r, prompt.Text)
	case prompt.Literal || command == "":
		c.startTurn(step, r, input(prompt.Text))
	case strings.TrimSpace(prompt.Text) == "/compact":
		c.compact(step, r)
	case command == "/compact":
		c.failToStart(step, r, "Codex's /compact takes no instructions: send it alone")
	default:
		c.failToStart(step, r, fmt.Sprintf("%s works only in Codex's own terminal: say what you want in words", command))
	}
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

func (c *codec) startTurn(step *provider.Step, r *run, parts []object) {
	params := object{"threadId": c.root, "input": parts, "additionalContext": c.context()}
	maps.Copy(params, c.sandbox)
	jsonrpc.Call(&c.peer, step, "turn/start", params, func(step *provider.Step, result turnParams, err error) {
		if err != nil {
			c.failToStart(step, r, err.Error())
			return
		}
		r.starting = false
		r.last = result.Turn.ID
		t := c.remember(result.Turn.ID, r)
		if t.ending != nil {
			c.endRun(step, *t.ending)
		}
	})
}

// compact begins a turn that the reply does not name. It is the next one that Codex speaks of.
func (c *codec) compact(step *provider.Step, r *run) {
	r.compacting = true
	jsonrpc.Call(&c.peer, step, "thread/compact/start", object{"threadId": c.root}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil && r == c.run {
			c.failToStart(step, r, err.Error())
		}
	})
}

type skillsResult struct {
	Data []struct {
		Skills []struct {
			Name string `json:"name"`
		} `json:"skills"`
	} `json:"data"`
}

// startLiteralTurn parts the text within each mention. Codex looks for them in one part at a time, and the model gets every character.
func (c *codec) startLiteralTurn(step *provider.Step, r *run, text string) {
	jsonrpc.Call(&c.peer, step, "skills/list", object{"cwds": []string{c.cwd}}, func(step *provider.Step, result skillsResult, err error) {
		skills := map[string]bool{}
		for _, dir := range result.Data {
			for _, skill := range dir.Skills {
				skills[skill.Name] = true
			}
		}
		var parts []string
		start := 0
		for _, span := range mention.FindAllStringIndex(text, -1) {
			name, isBare := strings.CutPrefix(text[span[0]:span[1]], "$")
			if isBare && !skills[name] && err == nil {
				continue
			}
			cut := span[1]
			if isBare {
				cut -= len(name)
			}
			parts = append(parts, text[start:cut])
			start = cut
		}
		c.startTurn(step, r, input(append(parts, text[start:])...))
	})
}
