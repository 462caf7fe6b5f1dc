package gemini

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// shortID is how much of a conversation's id is in the name of its file.
const shortID = 8

// lastPrompt goes by the times in a conversation's messages, which do not lag as that of its file can.
func lastPrompt(at profile.Place, conversation string) (last time.Time) {
	var registry struct{ Projects map[string]string }
	if readJSON(ownFile(at, "projects.json"), &registry) != nil || len(conversation) < shortID {
		return last
	}
	for path, folder := range registry.Projects {
		if !strings.EqualFold(path, at.Dir) && !strings.EqualFold(path, at.Upwards()[0]) {
			continue
		}
		for _, file := range filesIn(filepath.Join(ownFile(at, "tmp"), folder, "chats"), "-"+conversation[:shortID]+".jsonl") {
			if written := lastMessage(file); written.After(last) {
				last = written
			}
		}
	}
	return last
}

func lastMessage(path string) time.Time {
	for _, line := range disk.LastLines(path) {
		var message struct {
			Type      string
			Timestamp time.Time
		}
		if json.Unmarshal(line, &message) == nil && (message.Type == "user" || message.Type == "gemini") {
			return message.Timestamp
		}
	}
	return time.Time{}
}
