package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// maxFiles is how many files of one kind are looked at.
const maxFiles = 500

func home(at profile.Place) string { return cmp.Or(at.Getenv("GEMINI_CLI_HOME"), at.Home()) }

func ownFile(at profile.Place, name string) string { return filepath.Join(home(at), ".gemini", name) }

func isHome(at profile.Place, dir string) bool { return realPath(dir) == realPath(home(at)) }

func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved
}

func filesIn(folder, ending string) (paths []string) {
	if !disk.IsDir(folder) { // opening a pipe would wait
		return nil
	}
	entries, _ := os.ReadDir(folder) // what Reeve cannot list, Gemini cannot
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ending) && len(paths) < maxFiles {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func inputs(at profile.Place) []string {
	own := ownSettings(at)
	// oauth_creds.json is left out, since Gemini keeps renewing it. A new login changes google_accounts.json.
	paths := []string{projectSettings(at), trustFile(at), ownFile(at, "google_accounts.json"), ownFile(at, "extensions"), envFile(at)}
	for _, name := range instructionNames(at) {
		paths = append(paths, ownFile(at, name))
	}
	return slices.Concat(paths, ownSettingsFiles(at), policyFiles(at, own), instructionFiles(at), filesIn(ownFile(at, "agents"), ".md"))
}
