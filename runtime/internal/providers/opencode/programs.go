package opencode

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// harmless names the settings that run nothing, allow nothing and send nothing anywhere.
var harmless = []string{
	"/$schema", "/model", "/small_model", "/theme", "/keybinds", "/tui", "/username", "/logLevel", "/compaction", "/watcher", "/snapshot",
}

// skillFolders are other agents', from which OpenCode takes skills too.
var skillFolders = []string{".claude/skills", ".agents/skills"}

func programs(at profile.Place) (found []profile.Program) {
	for _, dir := range projectDirs(at) {
		for _, path := range settingsIn(dir) {
			found = append(found, profile.Part(path, programsInSettings)...)
		}
		found = append(found, programsIn(filepath.Join(dir, ".opencode"), ownFile)...)
	}
	return append(found, borrowedSkills(at)...)
}

func borrowedSkills(at profile.Place) (found []profile.Program) {
	for _, dir := range projectDirs(at) {
		for _, folder := range skillFolders {
			found = append(found, programsIn(filepath.Join(dir, folder), skillFile)...)
		}
	}
	return found
}

// programsIn gives pick each file of a folder, and its name from there.
func programsIn(folder string, pick func(path, name string) []profile.Program) (found []profile.Program) {
	files, complete := filesIn(folder)
	for _, path := range files {
		found = append(found, pick(path, filepath.ToSlash(path[len(folder)+1:]))...)
	}
	if !complete {
		found = append(found, profile.Program{File: folder, Text: fmt.Sprintf("This cannot be shown: it has more than %d files", maxEntries)})
	}
	return found
}

func ownFile(path, name string) []profile.Program {
	top, _, _ := strings.Cut(name, "/")
	switch top {
	case "opencode.json", "opencode.jsonc": // listed as settings
		return nil
	case "package.json":
		return profile.Settings(path, "/dependencies/@opencode-ai/plugin") // which OpenCode adds
	case "command", "commands":
		return profile.Part(path, ifRunsShell)
	case "skill", "skills":
		return skillFile(path, name)
	}
	return profile.Whole(path)
}

// skillFile passes over a skill's other files: only a command, which is asked about, can run those.
func skillFile(path, _ string) []profile.Program {
	if !strings.EqualFold(filepath.Base(path), "SKILL.md") {
		return nil
	}
	return profile.Part(path, ifRunsShell)
}

// ifRunsShell is for the template of a command, which a skill is too.
func ifRunsShell(text []byte) string {
	if !bytes.Contains(text, []byte("!`")) {
		return ""
	}
	return string(bytes.TrimSpace(text))
}

func programsInSettings(text []byte) string {
	s, err := parseSettings(text)
	if err != nil {
		return string(bytes.TrimSpace(text))
	}
	isDenial := func(_ string, action any) bool { return action == "deny" || action == false }
	for _, rules := range s.object("permission") {
		if byPattern, isObject := rules.(map[string]any); isObject {
			maps.DeleteFunc(byPattern, isDenial)
		}
	}
	maps.DeleteFunc(s.object("permission"), isDenial)
	maps.DeleteFunc(s.object("tools"), isDenial)
	if s.list("instructions") != nil {
		s["instructions"] = slices.DeleteFunc(s.list("instructions"), isLocal)
	}
	for _, name := range []string{"lsp", "formatter"} {
		if s.object(name) != nil && len(s.object(name)) == 0 {
			s[name] = true // an empty object turns on all that are built in
		}
	}
	maps.DeleteFunc(s, func(name string, value any) bool {
		return slices.Contains([]string{"lsp", "formatter"}, name) && value == false
	})
	return profile.Rest(s, harmless...)
}

// isLocal reports whether an entry of "instructions" names files of the project's own.
func isLocal(entry any) bool {
	pattern, _ := entry.(string)
	return filepath.IsLocal(pattern) && !strings.ContainsAny(pattern, "~:{")
}
