package opencode

import (
	"cmp"
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func dataDir(at profile.Place) string {
	return filepath.Join(cmp.Or(at.Getenv("XDG_DATA_HOME"), at.Home(".local", "share")), "opencode")
}

func ownFiles(at profile.Place) []string {
	return []string{configDir(at), dataDir(at), at.Home(".opencode")}
}

// needs has no mirror. OpenCode's conversations are in one database, beside which it must make files.
func needs(at profile.Place, _ profile.Scratch) profile.Needs {
	config, data := configDir(at), dataDir(at)
	return profile.Needs{
		Writable:  []string{data},
		Protected: []string{filepath.Join(data, "bin"), filepath.Join(data, "snapshot"), filepath.Join(data, "worktree")},
		Settings:  append(settingsIn(config), filepath.Join(config, "config.json"), at.Getenv("OPENCODE_CONFIG")),
		Hosts:     append([]string{"opencode.ai", "*.opencode.ai", "models.dev"}, profile.ModelHosts...),
		Variables: append([]string{"OPENCODE_*"}, profile.ModelVariables...),
		Env:       []string{"OPENCODE_DISABLE_AUTOUPDATE=1"},
	}
}
