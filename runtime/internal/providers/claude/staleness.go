package claude

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// inputs leaves out .claude.json and the login, which Claude keeps writing.
func inputs(at profile.Place) []string {
	user := configDir(at)
	files := slices.Concat(
		[]string{filepath.Join(user, "settings.json"), filepath.Join(user, "CLAUDE.md")},
		markdownUnder(filepath.Join(user, "rules")),
		projectSettings(at), serverFiles(at), gatherInstructions(at).tried)
	for _, dir := range append(projectFolders(at), user) {
		files = append(files, markdownUnder(filepath.Join(dir, "agents"))...)
		files = append(files, markdownUnder(filepath.Join(dir, "commands"))...)
		for _, skill := range entriesOf(filepath.Join(dir, "skills")) {
			files = append(files, filepath.Join(dir, "skills", skill.Name(), "SKILL.md"))
		}
	}
	return files
}

// lastPrompt goes by the time in the last message, which is when that was made and not when it was saved.
// Every project is searched, since a conversation can be resumed from any directory.
func lastPrompt(at profile.Place, conversation string) (last time.Time) {
	if !isConversationID(conversation) {
		return last
	}
	projects := filepath.Join(configDir(at), "projects")
	for _, project := range entriesOf(projects) {
		made := lastMessage(filepath.Join(projects, project.Name(), conversation+".jsonl"))
		if made.After(last) {
			last = made
		}
	}
	return last
}

func lastMessage(path string) time.Time {
	for _, line := range disk.LastLines(path) {
		var entry struct {
			Type       string    `json:"type"`
			Made       time.Time `json:"timestamp"`
			OfSubagent bool      `json:"isSidechain"`
		}
		err := json.Unmarshal(line, &entry)
		if err == nil && !entry.OfSubagent && (entry.Type == "user" || entry.Type == "assistant") {
			return entry.Made
		}
	}
	return time.Time{}
}
