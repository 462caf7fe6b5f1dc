package pi

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// place says where Pi keeps things.
type place struct{ profile.Place }

// cwd is the directory as Pi sees it.
func (p place) cwd() string {
	if runtime.GOOS == "windows" { // which does not resolve links
		return p.Dir
	}
	return p.Upwards()[0]
}

// agent returns a path among the user's own files.
func (p place) agent(names ...string) string {
	dir := cmp.Or(p.resolve(p.Getenv("PI_CODING_AGENT_DIR")), p.Home(".pi", "agent"))
	return filepath.Join(dir, filepath.Join(names...))
}

// project returns a path among the project's. Pi does not look for these in the directories above.
func (p place) project(names ...string) string {
	return filepath.Join(p.cwd(), ".pi", filepath.Join(names...))
}

// resolve makes a path from a setting absolute, unless it is empty.
func (p place) resolve(path string) string {
	switch {
	case path == "" || filepath.IsAbs(path):
		return path
	case path == "~" || strings.HasPrefix(path, "~/"):
		return p.Home(path[1:])
	}
	return filepath.Join(p.cwd(), path)
}

// sharedSkills lists the project's directories of skills that are for any agent.
func (p place) sharedSkills() (dirs []string) {
	for _, dir := range p.ProjectDirs() {
		if !disk.SameFile(dir, p.Home()) {
			dirs = append(dirs, filepath.Join(dir, ".agents", "skills"))
		}
	}
	return dirs
}

// readSettings matches names exactly, as Pi does. It gives nothing for a file with a mistake, which Reeve's extension reports.
func readSettings(path string) (settings object) {
	text, err := disk.ReadFile(path)
	if err != nil || json.Unmarshal(text, &settings) != nil {
		return nil
	}
	return settings
}
