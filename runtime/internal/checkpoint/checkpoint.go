// Package checkpoint stores the files of a checkout as a git tree. It works through an index of its own,
// and so never touches the person's index, HEAD, stash or branches.
package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// One checkpoint takes at most this much that git has not already stored.
const (
	maxFiles = 20_000
	maxBytes = 256 << 20
)

// Taker takes the checkpoints of one checkout.
type Taker struct {
	Repo *git.Repository // opened at Top
	Top  string
	// Folder is the taker's own. What it keeps there makes the next checkpoint quick.
	Folder string
	// DataDir is left out, if it is in the checkout.
	DataDir string
	// Ends keeps a file that has come to be ignored since the last, which would otherwise seem to have been deleted.
	Ends bool
}

// Take returns a checkpoint that no ref keeps yet.
func (t Taker) Take() (c record.Checkpoint, _ error) {
	index := filepath.Join(t.Folder, "index")
	repo := t.Repo.WithIndex(index)
	s, err := t.look(index)
	if err == nil && !t.Ends && t.hasIgnored(s.staged) {
		if err := os.Remove(index + seedSuffix); err != nil {
			return c, err
		}
		s, err = t.look(index)
	}
	if err != nil {
		return c, err
	}
	changed, err := t.choose(s.changed)
	if err != nil {
		return c, err
	}
	if err := updateIndex(repo, s.deleted, "--force-remove"); err != nil {
		return c, err
	}
	if err := updateIndex(repo, changed, "--add", "--remove", "--replace"); err != nil {
		return c, err
	}
	tree, err := repo.Run("write-tree", "--missing-ok") // a partial clone lacks what is not checked out
	return record.Checkpoint{Tree: tree, Head: s.head}, err
}

func updateIndex(repo *git.Repository, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := repo.RunWithInput(git.Input(paths), slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

func (t Taker) look(index string) (status, error) {
	if err := t.seed(index); err != nil {
		return status{}, err
	}
	output, err := t.Repo.WithIndex(index).Run("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	return parseStatus(output), err
}

// hasIgnored is for paths that an earlier checkpoint may have added or removed. Only the person's index can say whether an ignored one counts.
func (t Taker) hasIgnored(paths []string) bool {
	if len(paths) == 0 {
		return false
	}
	ignored, err := t.Repo.Ignored(paths)
	return err != nil || len(ignored) > 0
}

// seedSuffix names the file that says which of the person's indexes ours began as.
const seedSuffix = ".seed"

// seed starts again from the person's index whenever that has changed, since it says which ignored files count, and which are not checked out.
func (t Taker) seed(index string) error {
	stamp, stampFile := "none", index+seedSuffix
	if info, err := os.Stat(t.Repo.Index()); err == nil {
		stamp = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	if err := errors.Join(os.MkdirAll(t.Folder, 0o700), os.RemoveAll(index+".lock")); err != nil { // the last may have been killed
		return err
	}
	if last, _ := os.ReadFile(stampFile); string(last) == stamp {
		return nil
	}
	if err := errors.Join(os.RemoveAll(stampFile), t.Repo.CopyIndex(index)); err != nil {
		return err
	}
	return os.WriteFile(stampFile, []byte(stamp), 0o600)
}

type status struct {
	head             string
	changed, deleted []string // on the disk, from the index
	staged           []string // added to the index or removed from it, since HEAD
}

func parseStatus(output string) (s status) {
	wordsBeforePath := map[byte]int{'?': 1, '1': 8, 'u': 10}
	for _, line := range git.Fields(output) {
		if commit, isHead := strings.CutPrefix(line, "# branch.oid "); isHead && commit != "(initial)" {
			s.head = commit
		}
		n, isFile := wordsBeforePath[line[0]]
		if !isFile {
			continue
		}
		words := strings.SplitN(line, " ", n+1)
		if line[0] == '1' && (words[1][0] == 'A' || words[1][0] == 'D') {
			s.staged = append(s.staged, words[n])
		}
		switch path := words[n]; {
		case line[0] == '1' && words[1][1] == '.', strings.HasSuffix(path, "/"): // only staged, or another repository
		case line[0] == '1' && words[1][1] == 'D':
			s.deleted = append(s.deleted, path)
		default:
			s.changed = append(s.changed, path)
		}
	}
	return s
}

// choose refuses too much, since all of it would stay in the person's repository.
func (t Taker) choose(paths []string) (chosen []string, _ error) {
	const advice = "have git ignore what is not source"
	data, size := disk.Real(datadir.Dir(t.DataDir).Whole()), int64(0)
	holdsData := t.DataDir != "" && disk.IsWithin(t.Top, data)
	for _, path := range paths {
		file := filepath.Join(t.Top, path)
		if holdsData && disk.IsWithin(data, file) {
			continue
		}
		if info, err := os.Lstat(file); err == nil {
			size += info.Size()
		}
		chosen = append(chosen, path)
		switch {
		case len(chosen) > maxFiles:
			return nil, fmt.Errorf("over %d files are new or changed, such as %.100q: %s", maxFiles, path, advice)
		case size > maxBytes:
			return nil, fmt.Errorf("over %d MiB is new or changed, with %.100q: %s", maxBytes>>20, path, advice)
		}
	}
	return chosen, nil
}
