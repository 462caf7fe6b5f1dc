package gemini

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	// maxNames is how many names of instruction files are looked for.
	maxNames = 16
	// maxInstructions is the size in bytes past which no further file is added.
	maxInstructions = 256 << 10
)

func instructionNames(at profile.Place) []string {
	names := []string{"GEMINI.md"}
	for _, s := range []settings{ownSettings(at), readSettings(projectSettings(at))} {
		listed, _ := s.Context.FileName.([]any)
		for _, entry := range append(listed, s.Context.FileName) {
			name, _ := entry.(string)
			if filepath.IsLocal(name) && !slices.Contains(names, name) && len(names) < maxNames {
				names = append(names, name)
			}
		}
	}
	return names
}

// instructionFiles lists where a project can have them, from the top of its repository down.
func instructionFiles(at profile.Place) (paths []string) {
	names := instructionNames(at)
	for _, dir := range slices.Backward(instructionDirs(at)) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// instructionDirs is the working directory alone, outside a repository.
func instructionDirs(at profile.Place) []string {
	dirs := at.ProjectDirs()
	top := dirs[len(dirs)-1]
	if top == filepath.Dir(top) {
		return dirs[:1]
	}
	return dirs
}

// instructions returns the project's, which Gemini does not load from a folder that it does not trust.
// A link that leads out of the project is passed over, or a clone could have any file sent to the model.
func instructions(at profile.Place) string {
	dirs := instructionDirs(at)
	var all strings.Builder
	for _, path := range instructionFiles(at) {
		if !disk.IsWithin(dirs[len(dirs)-1], realPath(path)) || all.Len() > maxInstructions {
			continue
		}
		text, err := disk.ReadFile(path)
		if err == nil {
			fmt.Fprintf(&all, "<project_instructions file=%q>\n%s\n</project_instructions>\n\n", path, text)
		}
	}
	return all.String()
}
