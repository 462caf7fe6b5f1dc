package pi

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

// storedEntry is a line of a conversation's file.
type storedEntry struct {
	Type    string  `json:"type"`
	ID      string  `json:"id"`
	Cwd     string  `json:"cwd"`
	Name    string  `json:"name"`
	Message message `json:"message"`
}

func conversations(at profile.Place) ([]record.Conversation, error) {
	p := place{at}
	dirs := p.sessionDirs()
	return profile.StoredIn(slices.Compact([]string{dirs.usual, dirs.users, dirs.pis}), p.readConversation), nil
}

// readConversation leaves out one of another directory, since a sessionDir has those of all.
func (p place) readConversation(path string) (found record.Conversation) {
	for line := range disk.HeadLines(path) {
		var entry storedEntry
		_ = json.Unmarshal(line, &entry) // one that is cut or damaged says nothing
		switch {
		case found.ID == "":
			isHere := entry.Type == "session" && disk.SameFile(entry.Cwd, p.Dir)
			if !isHere || !conversationID().MatchString(entry.ID) || !strings.HasSuffix(path, "_"+entry.ID+".jsonl") {
				return found
			}
			found.ID = entry.ID
		case entry.Type == "session_info":
			found.Title = entry.Name
		case entry.Message.Role == "user":
			found.Title = cmp.Or(lastName(path), found.Title, entry.Message.Content.text())
			return found
		}
	}
	found.Title = cmp.Or(lastName(path), found.Title)
	return found
}

// lastName returns the one that a person has given the conversation, if that is near its end.
func lastName(path string) string {
	for _, line := range disk.LastLines(path) {
		var entry storedEntry
		if bytes.Contains(line, []byte(`"session_info"`)) && json.Unmarshal(line, &entry) == nil && entry.Type == "session_info" {
			return entry.Name
		}
	}
	return ""
}
