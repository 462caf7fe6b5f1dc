package pi

import (
	"encoding/json"
	"errors"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// greetingTitle is the title of the extension's first dialog, which Pi sends before it reads any command.
const greetingTitle = "reeve:hello"

type greeting struct {
	Key        string `json:"key"` // the title of the extension's later dialogs
	HasHistory bool   `json:"hasHistory"`
	IsOutdated bool   `json:"isOutdated"`
}

func (c *codec) begin(step *provider.Step, open provider.Open) {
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
	switch id := state.Data.SessionID; {
	case c.greeting.IsOutdated:
		step.Emit(latest, provider.Broken{Error: "this Pi is too old: update it, under Node.js 22.19 or later, or npm will pick an old one again"})
	case id == "":
		step.Emit(latest, provider.Broken{Error: "Pi could not begin a conversation: " + state.problem()})
	case id == c.open.Conversation && !c.greeting.HasHistory:
		// Given an id that it does not know, Pi begins an empty conversation under that id.
		step.Emit(latest, provider.Unresumable{})
	default:
		step.Emit(latest, provider.Ready{Conversation: id, Capabilities: provider.Capabilities{Steer: true}})
	}
}
