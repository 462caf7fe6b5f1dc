package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// settings are the few of Gemini's that bear on a launch.
type settings struct {
	Security struct {
		Auth        struct{ SelectedType string }
		FolderTrust struct{ Enabled *bool }
	}
	Tools struct {
		Sandbox any
		Exclude []string
	}
	Context     struct{ FileName any } // a name, or a list of them
	PolicyPaths []string
}

func (s settings) isSandboxed() bool { return s.Tools.Sandbox != nil && s.Tools.Sandbox != false }

// readSettings lays each file over those before it. Gemini itself refuses to start on one that is not JSON.
func readSettings(paths ...string) (merged settings) {
	for _, path := range paths {
		_ = readJSON(path, &merged)
	}
	return merged
}

func readJSON(path string, into any) error {
	text, err := disk.ReadFile(path)
	if err != nil {
		return err
	}
	return profile.DecodeSettings(text, into)
}

func ownSettings(at profile.Place) settings { return readSettings(ownSettingsFiles(at)...) }

// ownSettingsFiles lists the user's and the machine's, the weakest first.
func ownSettingsFiles(at profile.Place) []string {
	folder := map[string]string{"darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`}[runtime.GOOS]
	system := cmp.Or(at.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(cmp.Or(folder, "/etc/gemini-cli"), "settings.json"))
	defaults := cmp.Or(at.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return []string{defaults, ownFile(at, "settings.json"), system}
}

func home(at profile.Place) string { return cmp.Or(at.Getenv("GEMINI_CLI_HOME"), at.Home()) }

func ownFile(at profile.Place, name string) string { return filepath.Join(home(at), ".gemini", name) }

// projectSettings is in the working directory alone: Gemini looks no higher.
func projectSettings(at profile.Place) string {
	return filepath.Join(at.Upwards()[0], ".gemini", "settings.json")
}

func isHome(at profile.Place, dir string) bool { return realPath(dir) == realPath(home(at)) }

func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved
}

// maxFiles is how many files of one kind are looked at.
const maxFiles = 500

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
