package acp

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// textPrefix keeps a prompt from being taken for a command. Agents trim a blank one away.
const textPrefix = "Message: "

// command is a slash command.
type command struct {
	Name  string    `json:"name"`
	Input *struct{} `json:"input"` // nil if it takes none
}

func (c *codec) offerCommands(v *voice, params json.RawMessage) error {
	var offer update[struct {
		Commands []command `json:"availableCommands"`
	}]
	if err := json.Unmarshal(params, &offer); err != nil {
		return err
	}
	if v == c.root {
		c.commands = offer.Update.Commands
		c.hasOffered = true
	}
	return nil
}

func (c *codec) offers(name string) bool {
	return slices.ContainsFunc(c.commands, func(offered command) bool { return offered.Name == name })
}

// textOf does not go by the commands on offer: they may come after the first prompt, and need not be all.
func (c *codec) textOf(prompt provider.Prompt) string {
	isText := prompt.Literal || len(prompt.Attachments) > 0
	if isText && c.dialect.isCommand(prompt.Text) || c.dialect.dropsPaths() && c.beginsWithPath(prompt.Text) {
		return textPrefix + prompt.Text
	}
	return prompt.Text
}

func (c *codec) beginsWithPath(text string) bool {
	name := commandName(text)
	return strings.Contains(name, "/") && !c.offers(name)
}

// commandName returns what follows the slash that a text begins with, up to the next space.
func commandName(text string) string {
	name, found := strings.CutPrefix(trimmed(text), "/")
	if !found {
		return ""
	}
	if end := strings.IndexFunc(name, isSpace); end >= 0 {
		return name[:end]
	}
	return name
}

func trimmed(text string) string { return strings.TrimLeftFunc(text, isSpace) }

// isSpace counts the byte order mark, as JavaScript does.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
