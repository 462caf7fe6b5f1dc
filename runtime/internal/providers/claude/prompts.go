package claude

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// slashCommand is one of Claude's own, or a skill.
type slashCommand struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
}

// commandList is in the reply to initialize, and comes again when it changes.
type commandList struct {
	Commands []slashCommand `json:"commands"`
}

func (c *codec) commandsChanged(_ *provider.Step, m commandList) { c.commands = m.Commands }

// lacksCommand passes an MCP server's, which may not be listed yet. A plugin's can be named without its prefix.
func (c *codec) lacksCommand(name string) bool {
	isNamed := func(command slashCommand) bool {
		return command.Name == name || strings.HasSuffix(command.Name, ":"+name) || slices.Contains(command.Aliases, name)
	}
	return len(c.commands) > 0 && !strings.HasPrefix(name, mcpPrefix) && !slices.ContainsFunc(c.commands, isNamed)
}

func (c *codec) prompt(step *provider.Step, prompt provider.Prompt) {
	if !c.run.isOpen() { // else it takes over a turn that Claude began
		c.run = &run{}
	}
	c.run.id = prompt.Run
	c.run.hasAttachments = len(prompt.Attachments) > 0
	if c.idle {
		c.skillWasSent = false
		c.skillIsForeign = false
	}
	m := message{uuid: derivedID(c.open, prompt.Run), literal: prompt.Literal}
	switch name, _ := wire.SlashWord(prompt.Text); {
	case prompt.Compact:
		m.literal = false
		c.send(step, m, strings.TrimSpace("/compact "+prompt.Text))
	case !prompt.Literal && name != "" && c.lacksCommand(name): // Claude would have the model guess what it means
		c.run.refusal = c.describeMissing(name)
		c.endRunIfOver(step)
	case len(prompt.Attachments) == 0:
		c.send(step, m, prompt.Text)
	default:
		m.literal = m.literal || strings.TrimSpace(prompt.Text) == "" // or a file would be the last block
		c.send(step, m, withAttachments(prompt))
	}
}

func (c *codec) describeMissing(name string) string {
	text := fmt.Sprintf("/%s isn't available: Claude Code has no such command or skill, unless in its terminal.", name)
	text += " To send it as text, put another word first."
	if !c.open.Trusted {
		text += " A project's own load only once it is trusted, and never in read-only."
	}
	return text
}

// withAttachments puts the prompt's own text last, since that block alone is searched for a command or an @file.
func withAttachments(prompt provider.Prompt) (blocks []object) {
	for _, file := range prompt.Attachments {
		if file.MediaType == record.MediaText {
			blocks = append(blocks, object{"type": "text", "text": strings.TrimLeft(wire.TextOf(file), "\n") + "\n\n"})
			continue
		}
		source := object{"type": "base64", "media_type": file.MediaType, "data": base64.StdEncoding.EncodeToString(file.Data)}
		if file.IsImage() {
			blocks = append(blocks, object{"type": "image", "source": source})
		} else {
			blocks = append(blocks, object{"type": "document", "source": source, "title": file.Name})
		}
	}
	if strings.TrimSpace(prompt.Text) != "" {
		blocks = append(blocks, object{"type": "text", "text": prompt.Text})
	}
	return blocks
}

func (c *codec) steer(step *provider.Step, steer provider.Steer) {
	if name, _ := wire.SlashWord(steer.Text); name != "" && c.lacksCommand(name) {
		return // it is queued, and fails as a run of its own
	}
	if c.run.is(steer.Run) && !c.run.ended && !c.run.interrupted {
		c.send(step, message{uuid: derivedID(c.open, steer.Item), item: steer.Item}, steer.Text)
	}
}

// send takes a text, or a list of blocks.
func (c *codec) send(step *provider.Step, m message, content any) {
	c.run.waiting = append(c.run.waiting, m)
	line := object{"type": "user", "uuid": m.uuid, "message": object{"role": "user", "content": content}}
	if m.literal {
		line["client_composed"] = true // Claude then runs no slash command, and reads no @file
	}
	write(step, line)
}
