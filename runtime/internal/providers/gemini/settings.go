package gemini

import (
	"cmp"
	"path/filepath"
	"runtime"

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

// projectSettings is in the working directory alone: Gemini looks no higher.
func projectSettings(at profile.Place) string {
	return filepath.Join(at.Upwards()[0], ".gemini", "settings.json")
}
