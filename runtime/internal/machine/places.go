package machine

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// FindDirectory gives the clean path of one that exists.
type FindDirectory struct{ Path string }

func (f FindDirectory) do(*work) (string, error) { return findDirectory(f.Path) }

func findDirectory(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return filepath.Clean(path), checkDirectory(path)
}

// expandHome takes a leading ~ for this machine's home, since a page has no shell to expand it.
func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", record.Invalid.Errorf("Reeve does not know where ~ is: %v", err)
	}
	return filepath.Join(home, path[1:]), nil
}

func checkDirectory(path string) error {
	switch info, err := os.Stat(path); {
	case !filepath.IsAbs(path):
		return record.Invalid.Errorf("cwd is %q, and must be an absolute path, or begin with ~/", path)
	case os.IsNotExist(err):
		return record.Invalid.Errorf("the directory %q does not exist: create it, or name another", path)
	case err != nil:
		return record.Invalid.Errorf("the directory cannot be used: %v", err)
	case !info.IsDir():
		return record.Invalid.Errorf("%q is a file: name the directory that the agent is to work in", path)
	}
	return nil
}

// PlaceRule checks a rule, and names its paths as a request's are named.
type PlaceRule struct{ Rule record.Rule }

func (p PlaceRule) do(*work) (rule record.Rule, err error) {
	rule = p.Rule
	rule.Path, err = expandHome(rule.Path)
	if err != nil {
		return rule, err
	}
	rule, err = consent.Check(rule)
	if err != nil {
		return rule, err
	}
	if filepath.IsAbs(rule.Path) {
		rule.Path = disk.InRepository(rule.Path)
	}
	if rule.Cwd != "" {
		rule.Cwd, err = findDirectory(rule.Cwd)
		rule.Cwd = disk.InRepository(rule.Cwd)
	}
	return rule, err
}

// CheckConfinable refuses auto mode where it could not be held to. Dir is empty for a worktree that has yet to be made.
type CheckConfinable struct{ Dir string }

func (c CheckConfinable) do(*work) (None, error) {
	if err := confine.CheckSandbox(); err != nil {
		return None{}, record.Unsupported.Errorf("auto mode needs a sandbox, and %v", err)
	}
	home, _ := os.UserHomeDir() // without one, there is nothing of the kind to guard
	if err := providers.CheckSandboxDirectory(c.Dir, home); err != nil && c.Dir != "" {
		return None{}, record.Invalid.Errorf("auto mode cannot be used here: %v", err)
	}
	return None{}, nil
}
