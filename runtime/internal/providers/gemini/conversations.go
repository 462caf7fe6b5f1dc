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

// chatFolders lists those with the directory's conversations. It may be known by more than one path.
func chatFolders(at profile.Place) (folders []string) {
	var registry struct{ Projects map[string]string }
	_ = readJSON(ownFile(at, "projects.json"), &registry) // there is none until Gemini has run
	resolved := at.Upwards()[0]
	for path, folder := range registry.Projects {
		if strings.EqualFold(path, at.Dir) || strings.EqualFold(path, resolved) {
			folders = append(folders, filepath.Join(ownFile(at, "tmp"), folder, "chats"))
		}
	}
	return folders
}

// lastPrompt goes by the times in a conversation's messages, which do not lag as that of its file can.
func lastPrompt(at profile.Place, conversation string) (last time.Time) {
	if len(conversation) < shortID {
		return last
	}
	for _, folder := range chatFolders(at) {
		for _, file := range filesIn(folder, "-"+conversation[:shortID]+".jsonl") {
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
