package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	systemFolder  = "/etc/codex"
	projectFolder = ".codex"
	configFile    = "config.toml"
	hooksFile     = "hooks.json"

	// defaultInstructionBytes is Codex's own limit on a project's instructions.
	defaultInstructionBytes = 32 << 10
)

// project is where Codex looks for settings and instructions, beside its home.
type project struct {
	home string   // Codex's
	own  []string // the user's folders, which are no project's wherever they lie
	dirs []string // from the process's up to the project's root
	user userConfig
}

// userConfig is the part of the user's configuration that bears on a launch.
type userConfig struct {
	RootMarkers      []string `toml:"project_root_markers"`
	InstructionNames []string `toml:"project_doc_fallback_filenames"`
	InstructionBytes int      `toml:"project_doc_max_bytes"`
	Projects         map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
	Hooks     struct{ State object }
	Databases string `toml:"sqlite_home"`
}

func codexHome(at profile.Place) string {
	return cmp.Or(at.Getenv("CODEX_HOME"), at.Home(projectFolder))
}

// readUserConfig lays the user's file over the system's.
func readUserConfig(at profile.Place, into any) {
	for _, folder := range []string{systemFolder, codexHome(at)} {
		text, _ := disk.ReadFile(filepath.Join(folder, configFile))
		_ = toml.Unmarshal(text, into) // Codex reports a mistake, and begins no conversation
	}
}

func findProject(at profile.Place) project {
	p := project{home: codexHome(at), user: userConfig{RootMarkers: []string{".git"}, InstructionBytes: defaultInstructionBytes}}
	p.own = []string{p.home, at.Home(projectFolder)}
	readUserConfig(at, &p.user)
	above := at.Upwards()
	root := max(0, slices.IndexFunc(above, p.isRoot))
	p.dirs = above[:root+1]
	return p
}

func (p project) isRoot(dir string) bool {
	return slices.ContainsFunc(p.user.RootMarkers, func(name string) bool {
		if name == ".git" {
			return disk.IsCheckout(dir)
		}
		return disk.Exists(filepath.Join(dir, name))
	})
}

func (p project) isProjectFolder(folder string) bool {
	return disk.IsDir(folder) && !slices.ContainsFunc(p.own, func(own string) bool { return disk.SameFile(own, folder) })
}

// folders lists those from which Codex loads settings, once it trusts the project.
func (p project) folders() (folders []string) {
	for _, dir := range p.dirs {
		folder := filepath.Join(dir, projectFolder)
		if p.isProjectFolder(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// sharedFolders lists their counterparts in the main checkout, from which a linked worktree takes its hooks.
func (p project) sharedFolders() (shared []string) {
	worktree, main := p.checkouts()
	if main == "" {
		return nil
	}
	for _, folder := range p.folders() {
		relative, err := filepath.Rel(worktree, folder)
		counterpart := filepath.Join(main, relative)
		if err == nil && p.isProjectFolder(counterpart) {
			shared = append(shared, counterpart)
		}
	}
	return shared
}

// checkouts returns the top of a linked worktree and of its main checkout, or nothing in any other project.
func (p project) checkouts() (worktree, main string) {
	for _, dir := range p.dirs {
		worktrees := filepath.Dir(disk.GitLink(filepath.Join(dir, ".git"), "gitdir:"))
		if filepath.Base(worktrees) == "worktrees" {
			return dir, filepath.Dir(filepath.Dir(worktrees))
		}
	}
	return "", ""
}

// instructionNames lists the files of which Codex reads, in each directory, the first that it finds.
func (p project) instructionNames() []string {
	return append([]string{"AGENTS.override.md", "AGENTS.md"}, p.user.InstructionNames...)
}

// instructions returns what Codex would read, from the root down.
func (p project) instructions() string {
	var all strings.Builder
	for _, dir := range slices.Backward(p.dirs) {
		for _, name := range p.instructionNames() {
			text, err := disk.ReadFile(filepath.Join(dir, name))
			if err == nil {
				all.WriteString(string(text) + paragraph)
				break
			}
		}
	}
	kept := all.String()[:max(0, min(all.Len(), p.user.InstructionBytes))]
	return strings.TrimSpace(strings.ToValidUTF8(kept, ""))
}
