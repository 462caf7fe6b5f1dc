package worktree

import (
	"crypto/sha1" //nolint:gosec // it is how git names a file's content
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// maxName is how much of a file's name is quoted, in characters.
const maxName = 100

// checkStatus finds what is not on the disk: a change that is only staged, and a deletion.
func checkStatus(repo *git.Repository, _ record.Worktree) error {
	changes, err := repo.Run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty")
	if err == nil && changes != "" {
		return errors.New("it has changes that are not committed")
	}
	return err
}

// checkFiles compares every file with the commit. The index, the configuration
// and a submodule's folder can each hide a file or a change from git status.
func checkFiles(repo *git.Repository, w record.Worktree) error {
	committed, err := listCommit(repo)
	if err != nil {
		return err
	}
	var different []string
	// With the separator, a path that is itself a link is followed.
	err = filepath.WalkDir(w.Path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(w.Path, path)
		if err != nil || name == ".git" {
			return err
		}
		name = filepath.ToSlash(name)
		want, isCommitted := committed[name]
		if !isCommitted {
			return fmt.Errorf("it has a file that is not committed: %.*q", maxName, name)
		}
		got, err := readBlob(path, len(want.id))
		if got != want {
			different = append(different, name)
		}
		return err
	})
	if err != nil || len(different) == 0 {
		return err
	}
	return checkConverted(repo, w, different)
}

// checkConverted compares files with a new checkout, since that can change line endings or run a filter.
// Converting them back would prove nothing: a filter may drop something, such as a notebook's output.
func checkConverted(repo *git.Repository, w record.Worktree, names []string) (err error) {
	fresh, err := os.MkdirTemp(filepath.Dir(w.Path), ".compare-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(fresh)) }()
	// It fails for a file that the index says to skip, which is then missing below.
	_, checkoutErr := repo.RunWithInput(strings.Join(names, "\x00")+"\x00", "checkout-index", "--prefix="+fresh+"/", "-z", "--stdin")
	for _, name := range names {
		got, err := readBlob(filepath.Join(w.Path, name), sha256Digits)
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

// blob is a file as git knows it.
type blob struct{ mode, id string }

// sha256Digits is the length of an id in a repository that does not use SHA-1.
const sha256Digits = 2 * sha256.Size

func listCommit(repo *git.Repository) (map[string]blob, error) {
	listing, err := repo.Run("--no-replace-objects", "ls-tree", "-r", "-z", "HEAD")
	blobs := map[string]blob{}
	for line := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // the mode, the type and the id
		if len(fields) == 3 && fields[1] == "blob" {
			blobs[name] = blob{mode: fields[0], id: fields[2]}
		}
	}
	return blobs, err
}

func readBlob(path string, digits int) (blob, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return blob{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return blob{}, err
		}
		return hashBlob("120000", strings.NewReader(target), int64(len(target)), digits)
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return blob{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return blob{}, err
	}
	defer file.Close()
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	return hashBlob(mode, file, info.Size(), digits)
}

func hashBlob(mode string, content io.Reader, size int64, digits int) (blob, error) {
	sum := sha1.New() //nolint:gosec // as above
	if digits == sha256Digits {
		sum = sha256.New()
	}
	sum.Write(fmt.Appendf(nil, "blob %d\x00", size))
	_, err := io.Copy(sum, content)
	return blob{mode: mode, id: hex.EncodeToString(sum.Sum(nil))}, err
}
