package stub

import (
	"fmt"
	"os"
	"path/filepath"
)

// Conversations names a file. If that is in its directory, it is the stub's reply to session/list.
const Conversations = "conversations.json"

var capabilities = object{
	"loadSession": true, "mcpCapabilities": object{"http": true}, "promptCapabilities": object{"image": true}, "sessionCapabilities": object{"list": object{}},
}

// block is a part of a prompt.
type block struct {
	Type, Text, MimeType string
	Data                 []byte
}

func offer(servers []toolServer) {
	if len(servers) > 0 {
		tools = servers[0]
	}
}

func offerCommands() {
	commands := []object{{"name": "compact", "description": "Say so", "input": object{"hint": "what to keep"}}}
	send(object{"method": "session/update", "params": object{
		"sessionId": session, "update": object{"sessionUpdate": "available_commands_update", "availableCommands": commands},
	}})
}

// settings offers two models and two efforts. It takes any other model too.
func (a *agent) settings() []object {
	setting := func(category, current string, values ...string) object {
		var options []object
		for _, value := range values {
			options = append(options, object{"value": value, "name": "The " + value + " one"})
		}
		return object{"id": category, "name": category, "category": category, "type": "select", "currentValue": current, "options": options}
	}
	return []object{setting("model", a.model, "small", "large"), setting("thought_level", a.effort, "low", "high")}
}

func (a *agent) choose(m message) {
	if m.Params.ConfigID == "model" {
		a.model = m.Params.Value
	} else {
		a.effort = m.Params.Value
	}
	send(object{"id": m.ID, "result": object{"configOptions": a.settings()}})
}

func conversationsIn(dir string) object {
	listed, err := os.ReadFile(filepath.Join(dir, Conversations))
	if err != nil {
		return object{"sessions": []object{}}
	}
	return parse(string(listed))
}

func (a *agent) feature(verb, argument string, count, size int) {
	switch verb {
	case "settings":
		say(a.model + " " + a.effort)
	case "attached":
		for _, b := range a.attached {
			say(fmt.Sprintf("[%s%s %d]%s", b.Type, b.MimeType, len(b.Data), b.Text))
		}
	case "tokens":
		a.usage = object{"inputTokens": count, "outputTokens": size, "totalTokens": count + size}
	case "/compact":
		say("compacted " + argument)
	}
}
