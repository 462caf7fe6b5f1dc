package worktree

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // it is how git names a file's content
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// maxName is how much of a file's name is quoted, in characters.
const maxName = 100

// status finds what is not on the disk: a change that is only staged, and a deletion.
func (c check) status() error {
	changes, err := c.Run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty")
	if err == nil && changes != "" {
		return errors.New("it has changes that are not committed")
	}
	return err
}

// files compares every one with the commit. The index, the configuration
// and a submodule's folder can each hide a file or a change from git status.
func (c check) files() error {
	committed, err := c.Entries("HEAD")
	if err != nil {
		return err
	}
	submodules, err := c.submodules()
	if err != nil {
		return err
	}
	var different, provided []string
	// With the separator, a path that is itself a link is followed.
	err = filepath.WalkDir(c.Path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		name, relErr := filepath.Rel(c.Path, path)
		name = filepath.ToSlash(name)
		want := committed[name]
		switch {
		case err != nil || relErr != nil || name == ".git":
			return errors.Join(err, relErr)
		case entry.IsDir() && slices.Contains(submodules, name):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case !want.IsFile() && disk.ChangedSince(path, c.ReadyAt):
			return notCommitted(name)
		case !want.IsFile():
			provided = append(provided, name)
			return nil
		}
		got, err := readBlob(path, len(want.ID))
		if got != want {
			different = append(different, name)
		}
		return err
	})
	if err := cmp.Or(err, c.provided(provided)); err != nil || len(different) == 0 {
		return err
	}
	return c.converted(different)
}

func notCommitted(name string) error {
	return fmt.Errorf("it has a file that is not committed: %.*q", maxName, name)
}

// provided is for the files that were there by the time that it was ready. Those that git ignores were copied in, or made by its setup.
func (c check) provided(names []string) error {
	if len(names) == 0 {
		return nil
	}
	ignored, err := c.Ignored(names)
	if i := slices.IndexFunc(names, func(name string) bool { return !ignored[name] }); err == nil && i >= 0 {
		return notCommitted(names[i])
	}
	return err
}

// submodules returns those that it has found to hold no work.
func (c check) submodules() ([]string, error) {
	names, err := checkedOutSubmodules(c.Repository, c.Path)
	for _, name := range names {
		inner := check{Worktree: record.Worktree{Path: filepath.Join(c.Path, name), ReadyAt: c.ReadyAt}, isSubmodule: true, folder: c.folder}
		if err := inner.all(); err != nil {
			return nil, fmt.Errorf("in the submodule %.*q, %w", maxName, name, err)
		}
	}
	return names, err
}

// converted compares files with a new checkout, since that can change line endings or run a filter.
// Converting them back would prove nothing: a filter may drop something, such as a notebook's output.
func (c check) converted(names []string) (err error) {
	fresh, err := os.MkdirTemp(c.folder, "compare")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(fresh)) }()
	// It fails for a file that the index says to skip, which is then missing below.
	_, checkoutErr := c.RunWithInput(git.Input(names), "checkout-index", "--prefix="+fresh+"/", "-z", "--stdin")
	for _, name := range names {
		got, err := readBlob(filepath.Join(c.Path, name), sha256Digits)
		if err != nil {
			return err
		}
		want, err := readBlob(filepath.Join(fresh, name), sha256Digits)
		if err != nil && checkoutErr != nil {
			return fmt.Errorf("it may have a change that git status hides: %.*q: %w", maxName, name, checkoutErr)
		}
		if err != nil || got != want {
			return fmt.Errorf("it has a change that git status hides: %.*q", maxName, name)
		}
	}
	return nil
}

// sha256Digits is the length of an id in a repository that does not use SHA-1.
const sha256Digits = 2 * sha256.Size

func readBlob(path string, digits int) (git.Entry, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return git.Entry{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return git.Entry{}, err
		}
		return hashBlob("120000", strings.NewReader(target), int64(len(target)), digits)
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return git.Entry{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return git.Entry{}, err
	}
	defer file.Close()
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	return hashBlob(mode, file, info.Size(), digits)
}

func hashBlob(mode string, content io.Reader, size int64, digits int) (git.Entry, error) {
	sum := sha1.New() //nolint:gosec // as above
	if digits == sha256Digits {
		sum = sha256.New()
	}
	sum.Write(fmt.Appendf(nil, "blob %d\x00", size))
	_, err := io.Copy(sum, content)
	return git.Entry{Mode: mode, ID: hex.EncodeToString(sum.Sum(nil))}, err
}
