package codex

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// catalogFolder has the catalogs of plugins. Codex fetches them from GitHub at each start, unless it cannot write there.
const catalogFolder = ".tmp"

func ownFiles(at profile.Place) []string { return []string{codexHome(at), at.Home(projectFolder)} }

func needs(at profile.Place, scratch profile.Scratch) profile.Needs {
	home := codexHome(at)
	linked := []string{configFile, hooksFile, catalogFolder, ".env", "agents", "plugins", "prompts", "rules", "skills"}
	n := profile.Needs{
		Mirror: profile.Mirror{
			Of: home, Variable: "CODEX_HOME", Logins: []string{"auth.json", ".credentials.json"},
			Shared: []string{"sessions", "archived_sessions", "thread-writer-locks"},
			Linked: slices.Concat(linked, profile.NamesIn(home, "*."+configFile)),
			Copied: copies(at),
		},
		Hidden:    hiddenByUser(at),
		Settings:  []string{filepath.Join(systemFolder, configFile), filepath.Join(home, configFile), filepath.Join(home, ".env")},
		Hosts:     []string{"api.openai.com", "auth.openai.com", "chatgpt.com", "*.chatgpt.com"},
		Variables: []string{"CODEX_*", "OPENAI_*"},
		Env:       []string{"CODEX_SQLITE_HOME="}, // so its databases are in the mirror
	}
	if findProject(at).user.Databases != "" { // which outranks the variable
		n.Args = []string{"-c", fmt.Sprintf("sqlite_home=%s", wire.Marshal(filepath.Join(scratch.Temp, "codex-databases")))}
	}
	return n
}

// copies has the user's index of conversations, which takes seconds to build.
// The mirror's own cannot be kept for the next process, since it names files by their paths in the mirror.
func copies(at profile.Place) map[string]string {
	home := codexHome(at)
	copied := map[string]string{}
	for _, name := range []string{"installation_id", "models_cache.json"} {
		copied[name] = filepath.Join(home, name)
	}
	databases := cmp.Or(at.Getenv("CODEX_SQLITE_HOME"), home)
	for _, name := range profile.NamesIn(databases, "state_*.sqlite") {
		copied[name] = filepath.Join(databases, name)
		copied[name+"-wal"] = copied[name] + "-wal"
	}
	return copied
}

// maxSearched is how many files are looked at for one pattern of the user's.
const maxSearched = 100_000

// hiddenByUser lists what the user's profile of permissions denies.
func hiddenByUser(at profile.Place) (hidden []string) {
	var user struct {
		Default  string `toml:"default_permissions"`
		Profiles map[string]struct {
			Extends    string
			Filesystem object
		} `toml:"permissions"`
	}
	readUserConfig(at, &user)
	name := user.Default
	for range maxAncestors {
		hidden = append(hidden, deniedIn(at, at.Dir, user.Profiles[name].Filesystem)...)
		name = user.Profiles[name].Extends
	}
	return hidden
}

func deniedIn(at profile.Place, dir string, entries object) (denied []string) {
	for key, access := range entries {
		path := filepath.Join(dir, key)
		switch {
		case key == ":workspace_roots" || key == ":project_roots":
			path = at.Dir
		case strings.HasPrefix(key, "~/"):
			path = at.Home(key[1:])
		case filepath.IsAbs(key):
			path = key
		}
		if nested, isNested := access.(object); isNested {
			denied = append(denied, deniedIn(at, path, nested)...)
		} else if access == "deny" || access == "none" {
			denied = append(denied, expand(path)...)
		}
	}
	return denied
}

// expand gives the files that a pattern matches now, as Codex itself does on Linux.
func expand(pattern string) (paths []string) {
	top, rest, isDeep := strings.Cut(strings.TrimSuffix(pattern, "/**"), "/**/")
	tops, _ := filepath.Glob(top) // what is no pattern matches nothing
	if !isDeep {
		return append(tops, top)
	}
	searched := 0
	for _, top := range tops {
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
			names := strings.Split(path, "/")
			ending := strings.Join(names[max(0, len(names)-1-strings.Count(rest, "/")):], "/")
			if matches, _ := filepath.Match(rest, ending); matches {
				paths = append(paths, path)
			}
			searched++
			if searched > maxSearched {
				return fs.SkipAll
			}
			return nil
		})
	}
	return paths
}
