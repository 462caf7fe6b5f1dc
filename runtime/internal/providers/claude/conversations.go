package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// maxFolderName is where Claude cuts the name of a project's folder, before it adds a hash.
const maxFolderName = 200

func terminalArguments(conversation, model, effort string) []string {
	return append([]string{"--resume=" + conversation}, modelArguments(model, effort)...)
}

// conversations lists those that were begun in the directory.
func conversations(at profile.Place) ([]record.Conversation, error) {
	dir := at.Upwards()[0]
	return profile.StoredIn(savedFolders(at, dir), func(path string) record.Conversation {
		id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
		if !isConversationID(id) {
			return record.Conversation{}
		}
		title := titleOf(path, dir)
		if title == "" {
			return record.Conversation{}
		}
		return record.Conversation{ID: id, Title: title}
	}), nil
}

// savedFolders lists those that may have the directory's conversations. Other directories can have the same.
func savedFolders(at profile.Place, dir string) (folders []string) {
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	projects := filepath.Join(configDir(at), "projects")
	if len(name) <= maxFolderName {
		return []string{filepath.Join(projects, string(name))}
	}
	for _, project := range entriesOf(projects) {
		if strings.HasPrefix(project.Name(), string(name[:maxFolderName])) {
			folders = append(folders, filepath.Join(projects, project.Name()))
		}
	}
	return folders
}

// savedEntry is a line of a saved conversation.
type savedEntry struct {
	Type       string `json:"type"`
	Cwd        string `json:"cwd"`
	OfSubagent bool   `json:"isSidechain"`
	IsMeta     bool   `json:"isMeta"`
	IsSummary  bool   `json:"isCompactSummary"`
	Message    struct {
		Content content `json:"content"`
	} `json:"message"`
	GivenTitle string `json:"customTitle"`
	MadeTitle  string `json:"aiTitle"`
	LastPrompt string `json:"lastPrompt"`
}

// titleOf returns "" for a conversation that is another directory's or a subagent's, or that had no prompt.
func titleOf(path, dir string) string {
	var first string
	for line := range disk.HeadLines(path) {
		var entry savedEntry
		_ = json.Unmarshal(line, &entry) // one that was cut says nothing
		if entry.OfSubagent || entry.Cwd != "" && !disk.IsWithin(dir, entry.Cwd) {
			return ""
		}
		first = entry.prompt()
		if first != "" {
			break
		}
	}
	var given, made, last string
	for _, line := range disk.LastLines(path) {
		var entry savedEntry
		isTitle := bytes.Contains(line, []byte(`Title":`)) || bytes.Contains(line, []byte(`"lastPrompt":`))
		if isTitle && json.Unmarshal(line, &entry) == nil {
			given = cmp.Or(given, entry.GivenTitle)
			made = cmp.Or(made, entry.MadeTitle)
			last = cmp.Or(last, entry.LastPrompt)
		}
	}
	if first == "" && last == "" {
		return ""
	}
	return cmp.Or(given, made, first, last)
}

// prompt returns what a person typed, if the entry is that. What Claude adds is in tags or brackets.
func (e savedEntry) prompt() string {
	if e.Type != "user" || e.IsMeta || e.IsSummary {
		return ""
	}
	for _, b := range slices.Backward(e.Message.Content) {
		text := strings.TrimSpace(b.Text)
		if strings.HasPrefix(text, "<command-message>") { // a skill, where Claude's own commands begin with their name
			return strings.TrimSpace(inTag(text, "command-name") + " " + inTag(text, "command-args"))
		}
		if text != "" && !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[") {
			return text
		}
	}
	return ""
}

func inTag(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}
