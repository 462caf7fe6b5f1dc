//go:build linux || darwin

package examine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// makeFiles takes "name/", "name -> target" and "name = text", in which ROOT is the folder that it returns.
func makeFiles(t *testing.T, entries ...string) string {
	root := disk.Real(t.TempDir())
	for _, entry := range entries {
		entry = strings.ReplaceAll(entry, "ROOT", root)
		name, rest, _ := strings.Cut(entry, " ")
		path := root + "/" + name
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, isLink := strings.CutPrefix(rest, "-> "); isLink {
			err = os.Symlink(target, path)
		} else if text, isFile := strings.CutPrefix(rest, "= "); isFile {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func change(path string) provider.Asked {
	return provider.Asked{Scopes: []string{path}, Ask: record.Ask{Kind: record.RequestFileChange, Locations: []string{path}}}
}

func TestAChangeIsJudgedByWhereItWouldLand(t *testing.T) {
	root := makeFiles(t, "app/.git/HEAD = ", "app/src/", "app/scripts/", "app/dotfiles/agent/", "outside/deep/", "outside/file = ", "name -> app",
		"app/out -> ../outside/deep", "app/dangling -> ROOT/outside/new", "app/loop -> loop", "app/alias -> src", "app/secret -> .git/config",
		"app/.git/hooks -> ../scripts", "app/.agent -> dotfiles/agent")
	if err := os.Link(root+"/outside/file", root+"/app/hard"); err != nil {
		t.Fatal(err)
	}
	e := New(root+"/name", Protected{Names: []string{".git", ".agent"}, Folders: []string{root + "/app/data"}})
	for want, paths := range map[string][]string{
		"inside":  {"a.go", "new/folder/a", root + "/app/src/a", root + "/name/a", "alias/a", "src/../a", ".gitignore", "loop"},
		"outside": {"../a", root + "/apple", "out/a", "out/../a", "dangling", "missing/../out/a", "hard", "/"},
		"protected": {
			".git/config", ".GIT/config", "src/.agent/settings", "secret", "scripts/pre-commit", "dotfiles/agent/a", "data/config.toml", "../outside/.git/a",
		},
		"unknown": {"~/a", ""},
	} {
		for _, path := range paths {
			subject, got := e.Examine(change(path)).Subject, "inside"
			switch {
			case !subject.Whole:
				got = "unknown"
			case slices.ContainsFunc(subject.Files, func(f provider.File) bool { return f.Protected }):
				got = "protected"
			case slices.ContainsFunc(subject.Files, func(f provider.File) bool { return !f.Inside }):
				got = "outside"
			}
			if got != want {
				t.Errorf("%q is %s, want %s: %+v", path, got, want, subject.Files)
			}
		}
	}
}

func TestAGrantDoesNotFollowALinkThatIsMadeLater(t *testing.T) {
	root := makeFiles(t, "app/")
	e := New(root+"/app", Protected{})
	granted := e.Examine(change("a")).Scopes
	if err := os.Symlink("../outside", root+"/app/a"); err != nil {
		t.Fatal(err)
	}
	if later := e.Examine(change("a")).Scopes; !slices.ContainsFunc(later, func(scope string) bool { return !slices.Contains(granted, scope) }) {
		t.Errorf("%q covers %q", granted, later)
	}
}

func TestAWorktreesPathsAreGivenAsItsRepositorys(t *testing.T) {
	root := makeFiles(t, "app/.git/HEAD = ", "app/.git/worktrees/w/commondir = ../..", "app/.git/worktrees/w/gitdir = ROOT/data/worktrees/w/.git",
		"data/worktrees/w/.git = gitdir: ROOT/app/.git/worktrees/w", "data/worktrees/w/src/", "data/worktrees/w/out -> ROOT",
		"impostor/.git = gitdir: ROOT/app/.git/worktrees/w")
	e := New(root+"/data/worktrees/w", Protected{Folders: []string{root + "/data"}})
	if got, want := e.Examine(change("src/a")).Subject.Files, (provider.File{Path: root + "/app/src/a", Inside: true}); len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
	if got := e.Examine(change(root + "/data/config.toml")).Subject.Files; !got[0].Protected {
		t.Errorf("the folder that holds the worktree has %+v", got)
	}
	got := e.Examine(provider.Asked{Ask: record.Ask{Kind: record.RequestCommand, Command: "cd ../out && make", Cwd: "src"}}).Subject
	if want := []string{root, root + "/app/src"}; got.Project != root+"/app" || !got.Whole || !slices.Equal(got.Dirs, want) {
		t.Errorf("got %+v", got)
	}
	if got := New(root+"/impostor", Protected{}).Place(); got.Project != root+"/impostor" {
		t.Errorf("an impostor has %+v", got)
	}
}
