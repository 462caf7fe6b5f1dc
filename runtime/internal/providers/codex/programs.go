package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// maxEntries is how many files and directories of one folder are looked at.
const maxEntries = 200

// harmlessSettings choose a model, and what it is told.
var harmlessSettings = []string{
	"/model", "/review_model", "/model_reasoning_effort", "/plan_mode_reasoning_effort", "/model_reasoning_summary", "/model_verbosity",
	"/model_context_window", "/model_auto_compact_token_limit", "/personality", "/developer_instructions", "/compact_prompt",
	"/project_doc_max_bytes", "/agents/max_depth", "/agents/max_threads",
}

// harmlessFolders hold text for the model, which has to ask before it runs any of it.
var harmlessFolders = []string{"skills", "prompts"}

func (p project) programs() (found []profile.Program) {
	for _, folder := range p.folders() {
		files, complete := disk.FilesUnder(folder, maxEntries, func(path string) bool {
			return filepath.Dir(path) == folder && slices.Contains(harmlessFolders, filepath.Base(path))
		})
		for _, file := range files {
			if file == filepath.Join(folder, configFile) {
				found = append(found, profile.Part(file, riskySettings)...)
			} else {
				found = append(found, profile.Whole(file)...)
			}
		}
		if !complete {
			found = append(found, profile.Program{File: folder, Text: fmt.Sprintf("Not all of this can be shown: it has over %d entries, or one that cannot be listed.", maxEntries)})
		}
	}
	for _, folder := range p.sharedFolders() {
		found = append(found, profile.Part(filepath.Join(folder, configFile), riskySettings)...)
		found = append(found, profile.Whole(filepath.Join(folder, hooksFile))...)
	}
	return found
}

func riskySettings(text []byte) string {
	var settings map[string]any
	if err := toml.Unmarshal(text, &settings); err != nil {
		return strings.TrimSpace(string(text))
	}
	return profile.Rest(settings, harmlessSettings...)
}
