package pi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// greetingTitle is the title of the extension's first dialog, which Pi sends before it reads any command.
const greetingTitle = "reeve:hello"

type greeting struct {
	Key        string `json:"key"` // the title of the extension's later dialogs
	HasHistory bool   `json:"hasHistory"`
	IsOutdated bool   `json:"isOutdated"`
	// Mistakes are in settings that Pi would run without. In RPC mode it tells of them only on stderr.
	Mistakes []string `json:"mistakes"`
	Notices  []string `json:"notices"`
	// BlocksImages says that a setting keeps every image from the model.
	BlocksImages bool `json:"blocksImages"`
	// LostModel is the conversation's own, if Pi cannot use that any more.
	LostModel string `json:"lostModel"`
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	c.open = open
	c.call(step, object{"type": "get_state"}, func(step *provider.Step, _ response) {
		if c.greeting.Key == "" {
			step.Emit(latest, provider.Broken{Error: "Pi has not loaded Reeve's extension, and so would not ask before it acts"})
		}
	})
}

// greeted tells the extension where Reeve's tools are.
func (c *codec) greeted(step *provider.Step, request uiRequest) error {
	if err := json.Unmarshal([]byte(request.Placeholder), &c.greeting); err != nil {
		return err
	}
	if c.greeting.Key == "" {
		return errors.New("a greeting without a key")
	}
	settings := object{}
	if tools := c.open.Tools; tools.URL != "" {
		settings["server"] = object{"name": provider.ToolServer, "url": tools.URL, "token": tools.Token}
	}
	reply(step, request.ID, object{"value": string(wire.Marshal(settings))})
	// By this response Pi has begun to connect, and then its first prompt waits for the tools.
	c.call(step, object{"type": "get_state"}, c.ready)
	return nil
}

func (c *codec) ready(step *provider.Step, state response) {
	opened := conversation{ID: state.Data.SessionID, HasHistory: c.greeting.HasHistory}
	wanted := parseConversation(c.open.Conversation)
	resuming := c.open.Conversation != ""
	c.model = state.Data.Model
	switch {
	case c.greeting.IsOutdated:
		step.Emit(latest, provider.Broken{Error: "this Pi is too old: update it, under Node.js 22.19 or later, or npm will pick an old one again"})
	case len(c.greeting.Mistakes) > 0:
		step.Emit(latest, provider.Broken{Error: "Pi would run without these settings, and any limits in them: " + strings.Join(c.greeting.Mistakes, "; ")})
	case opened.ID == "":
		step.Emit(latest, provider.Broken{Error: "Pi could not begin a conversation: " + state.problem()})
	case resuming && opened.ID != wanted.ID:
		step.Emit(latest, provider.Unresumable{Error: fmt.Sprintf("%q is not the id of a conversation of Pi's", wanted.ID)})
	case resuming && wanted.HasHistory && !opened.HasHistory:
		// Given an id that it does not know, Pi begins an empty conversation under that id.
		step.Emit(latest, provider.Unresumable{Error: "Pi has no conversation with that id"})
	case c.open.Effort != "" && c.open.Effort != state.Data.Effort:
		step.Emit(latest, provider.Broken{Error: c.model.lacksEffort(c.open.Effort)})
	case resuming:
		c.announce(step, wanted)
	default:
		c.announce(step, opened)
	}
}

func (c *codec) announce(step *provider.Step, opened conversation) {
	c.conversation = opened
	step.Emit(latest, provider.Ready{Conversation: opened.name(), Capabilities: provider.Capabilities{Resume: true, Steer: true}})
	for _, text := range c.greeting.Notices {
		step.Emit(latest, provider.Notice{Text: text})
	}
}
