package gemini

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// harmless names the settings that run nothing, allow nothing and send nothing anywhere.
var harmless = []string{
	"/$schema", "/ui", "/model/name", "/context/fileName", "/context/fileFiltering", "/tools/exclude", "/mcp/excluded",
	"/general/vimMode", "/general/defaultApprovalMode", // the command line outranks this one
}

// passedOver names what in .gemini is shown in another way, or runs nothing. Over ACP Gemini has no
// custom commands, and it asks before it uses a skill. The last two are for Google's code review.
var passedOver = []string{"settings.json", ".env", "GEMINI.md", "commands", "skills", "config.yaml", "styleguide.md"}

// programs lists nothing in a folder that Gemini would not load anyway.
func programs(at profile.Place) []profile.Program {
	dir := at.Upwards()[0]
	if ownTrust(at) != trusted || isHome(at, dir) {
		return nil
	}
	folder := filepath.Join(dir, ".gemini")
	files, complete := disk.FilesUnder(folder, maxFiles, func(path string) bool {
		return filepath.Dir(path) == folder && slices.Contains(passedOver, filepath.Base(path))
	})
	found := profile.Settings(projectSettings(at), harmless...)
	for _, file := range files {
		found = append(found, profile.Whole(file)...)
	}
	if !complete {
		found = append(found, profile.Program{File: folder, Text: fmt.Sprintf("This cannot be shown: it has more than %d files", maxFiles)})
	}
	return append(found, projectVariables(at)...)
}
