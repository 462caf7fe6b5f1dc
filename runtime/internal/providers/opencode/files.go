package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// instructionNames are in OpenCode's order. It loads every file of the first name that it finds.
var instructionNames = []string{"AGENTS.md", "CLAUDE.md", "CONTEXT.md"}

func configDir(at profile.Place) string {
	return filepath.Join(cmp.Or(at.Getenv("XDG_CONFIG_HOME"), at.Home(".config")), "opencode")
}

// settingsIn lists the files of settings that a directory of a project can have, the weakest first.
func settingsIn(dir string) (paths []string) {
	for _, folder := range []string{dir, filepath.Join(dir, ".opencode")} {
		paths = append(paths, filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc"))
	}
	return paths
}

// projectDirs leaves out the directories whose files are the user's own.
func projectDirs(at profile.Place) []string {
	return slices.DeleteFunc(at.ProjectDirs(), func(dir string) bool { return disk.SameFile(dir, at.Home()) || disk.SameFile(dir, configDir(at)) })
}

func inputs(at profile.Place) []string {
	paths := []string{filepath.Join(dataDir(at), "auth.json"), filepath.Join(configDir(at), "config.json"), at.Getenv("OPENCODE_CONFIG")}
	folders := []string{configDir(at), at.Home(".opencode"), at.Getenv("OPENCODE_CONFIG_DIR")}
	for _, dir := range at.ProjectDirs() {
		folders = append(folders, filepath.Join(dir, ".opencode"))
		for _, name := range slices.Concat(instructionNames, []string{"opencode.json", "opencode.jsonc"}) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, folder := range folders {
		if folder != "" {
			found, _ := filesIn(filepath.Clean(folder)) // those past the limit go unwatched
			paths = append(paths, found...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || filepath.Base(path) == "package.json" })
}

// maxEntries is how many files and directories are looked at beneath one folder.
const maxEntries = 2000

// unread names what OpenCode itself writes into a folder of settings, or reads only to draw its screen.
var unread = []string{"node_modules", "package-lock.json", "bun.lock", ".gitignore", "plans", "themes", "tui.json", "tui.jsonc"}

func filesIn(folder string) (files []string, complete bool) {
	return disk.FilesUnder(folder, maxEntries, func(path string) bool {
		name := filepath.Base(path)
		return name == ".git" || filepath.Dir(path) == folder && slices.Contains(unread, name)
	})
}

// settings is one file's, with its names matched exactly.
type settings map[string]any

func parseSettings(text []byte) (parsed settings, err error) {
	if strings.TrimSpace(string(text)) == "" {
		return nil, nil
	}
	err = profile.DecodeSettings(text, &parsed)
	return parsed, err
}

func (s settings) object(name string) map[string]any {
	object, _ := s[name].(map[string]any)
	return object
}

func (s settings) list(name string) []any {
	list, _ := s[name].([]any)
	return list
}
