package pi

import (
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// emptySuffix marks the id of a conversation that has no message yet. Pi stores nothing until the first, so
// a later process will not find it. Without the mark, a first prompt that failed would look like a lost conversation.
const emptySuffix = ":empty"

// conversation is the one that Pi has open.
type conversation struct {
	ID         string `json:"id"`
	HasHistory bool   `json:"hasHistory"`
}

// name is what Reeve keeps of it.
func (c conversation) name() string {
	if c.HasHistory {
		return c.ID
	}
	return c.ID + emptySuffix
}

func parseConversation(name string) conversation {
	id, isEmpty := strings.CutSuffix(name, emptySuffix)
	return conversation{ID: id, HasHistory: !isEmpty}
}

// switched hears from Reeve's extension that another has opened a conversation.
func (c *codec) switched(step *provider.Step, report string) error {
	var opened conversation
	if err := json.Unmarshal([]byte(report), &opened); err != nil {
		return err
	}
	if opened.ID != c.conversation.ID {
		c.conversation = opened
		step.Emit(latest, provider.Notice{Text: "An extension has switched to the conversation " + opened.ID + "."})
		step.Emit(latest, provider.Switched{Conversation: opened.name()})
	}
	return nil
}

// markStored takes the mark off a conversation that has got its first message.
func (c *codec) markStored(step *provider.Step) {
	if c.conversation.ID != "" && !c.conversation.HasHistory {
		c.conversation.HasHistory = true
		step.Emit(latest, provider.Switched{Conversation: c.conversation.name()})
	}
}
