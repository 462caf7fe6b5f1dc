package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const alternates = "objects/info/alternates"

// Lend makes a folder a checkout of a new repository, which reads this one's objects and has no files yet. Neither runs or fetches anything.
func (r *Repository) Lend(folder, gitDir, commit string) error {
	kept, _ := chooseSettings(r.settings)
	kept = slices.DeleteFunc(kept, func(s setting) bool {
		isOfThisCheckout := strings.Contains(s.key, "sparse") || s.key == "extensions.refstorage" || s.key == "core.bare"
		return s.scope == "" || isOfThisCheckout
	})
	if slices.ContainsFunc(kept, func(s setting) bool { return s.key == "remote.origin.url" }) {
		kept = append(kept, setting{key: "remote.origin.fetch", value: "+refs/heads/*:refs/remotes/origin/*"})
	}
	refs, err := r.Run("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes", "refs/tags")
	if err != nil {
		return err
	}
	files := map[string]string{"HEAD": commit, "config": string(formatSettings(kept)), alternates: filepath.Join(r.CommonDir, "objects"), "packed-refs": refs}
	if shallow, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow")); err == nil {
		files["shallow"] = strings.TrimSpace(string(shallow))
	}
	err = errors.Join(os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o750), os.Mkdir(filepath.Join(gitDir, "refs"), 0o750))
	for name, text := range files {
		if text != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(text+"\n"), 0o600))
		}
	}
	return errors.Join(err, os.WriteFile(filepath.Join(folder, ".git"), []byte("gitdir: "+gitDir+"\n"), 0o600))
}

// HasOwnObjects reports whether any repository beneath a folder holds more than it has been lent.
func HasOwnObjects(dir string) (found bool, _ error) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		within := filepath.ToSlash(path[len(dir):])
		isObject := strings.Contains(strings.ReplaceAll(within, "/lfs/objects/", "/"), "/objects/") && !strings.HasSuffix(within, alternates)
		found = found || isObject
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	return found, err
}
