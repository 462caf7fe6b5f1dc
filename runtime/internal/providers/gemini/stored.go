package gemini

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// storedLine is a conversation's header, one of its messages, or a change to any of that.
type storedLine struct {
	SessionID, Kind string
	storedMessage
	Set struct {
		Summary  string
		Messages []storedMessage
	} `json:"$set"`
}

type storedMessage struct {
	Type    string
	Content json.RawMessage // a string, or a list of parts
}

// notPrompts begin what Gemini stores as the user's, and does not count as a conversation.
var notPrompts = []string{"/", "?", "<session_context>", "<hook_context>"}

// prompt returns "" for any other message.
func (m storedMessage) prompt() (text string) {
	if m.Type != "user" {
		return ""
	}
	var parts []struct{ Text string }
	if json.Unmarshal(m.Content, &text) != nil && json.Unmarshal(m.Content, &parts) == nil && len(parts) > 0 {
		text = parts[0].Text
	}
	text = strings.TrimSpace(text)
	if slices.ContainsFunc(notPrompts, func(start string) bool { return strings.HasPrefix(text, start) }) {
		return ""
	}
	return text
}

func conversations(at profile.Place) ([]record.Conversation, error) {
	return profile.StoredIn(chatFolders(at), readConversation), nil
}

// readConversation leaves out one with no prompt, of which each start of Gemini's leaves some.
func readConversation(path string) record.Conversation {
	var id string
	for line := range disk.HeadLines(path) {
		var stored storedLine
		if json.Unmarshal(line, &stored) != nil && !bytes.HasSuffix(line, []byte("\n")) {
			return record.Conversation{ID: id, Title: lastSummary(path)} // its first prompt is too long to read, as with an image
		}
		if stored.Kind == "subagent" {
			break
		}
		id = cmp.Or(id, stored.SessionID)
		for _, message := range append(stored.Set.Messages, stored.storedMessage) {
			if prompt := message.prompt(); prompt != "" {
				return record.Conversation{ID: id, Title: cmp.Or(lastSummary(path), prompt)}
			}
		}
	}
	return record.Conversation{}
}

// lastSummary returns the line by which Gemini itself lists a conversation, if it has written one near the end.
func lastSummary(path string) string {
	for _, line := range disk.LastLines(path) {
		var stored storedLine
		if bytes.Contains(line, []byte(`"summary"`)) && json.Unmarshal(line, &stored) == nil && stored.Set.Summary != "" {
			return stored.Set.Summary
		}
	}
	return ""
}
