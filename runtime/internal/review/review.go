// Package review works out what agents have changed, and undoes or merges it. All of that is done on git trees.
//
// Whatever it changes on the disk is first planned in a chore's folder. Carrying a plan out can be repeated, as after a kill.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// Checkout is one that a chore has open. It lasts as long as the chore's folder.
type Checkout struct {
	*git.Repository
	Top    string
	thread record.Thread
	chore  worklog.Chore
	data   string
	isAfar bool // the thread's files are on another machine, and this is a repository that has its checkpoints
}

// Open opens the checkout that a thread works in. For one whose worktree is gone it opens the repository, which has its checkpoints.
func Open(thread record.Thread, chore worklog.Chore, dataDir string) (*Checkout, error) {
	w := thread.Worktree
	dir := cmp.Or(w.Path, thread.Cwd) // beneath a worktree's top, its agent could have made a repository
	if w.Repository != "" && !disk.Exists(w.Path) {
		dir = w.Repository
	}
	top := disk.CheckoutOf(dir).Top
	repo, err := git.Open(top, string(chore))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, record.Unsupported.Errorf("this needs git, which is not on Reeve's PATH")
	case err != nil:
		return nil, record.Unsupported.Errorf("this needs a git repository, and %s is in none that can be read: run 'git init' there, and later runs have checkpoints", dir)
	}
	return &Checkout{Repository: repo, Top: top, thread: thread, chore: chore, data: dataDir}, nil
}

// HasFiles reports whether the thread's own files are on this machine's disk.
func (c *Checkout) HasFiles() bool {
	return !c.isAfar && (c.thread.Worktree.Path == "" || disk.Exists(c.thread.Worktree.Path))
}

// isAgents reports whether a path is among the threads' worktrees.
func (c *Checkout) isAgents(path string) bool {
	return disk.IsWithin(disk.Real(datadir.Dir(c.data).Worktrees()), disk.Real(path))
}

// Now returns a checkpoint of the files as they are. No ref keeps it.
func (c *Checkout) Now() (record.Checkpoint, error) {
	if !c.HasFiles() {
		return record.Checkpoint{}, record.Unsupported.Errorf("the worktree of thread %s is gone: to go on from its files, use 'reeve fork %[1]s'", c.thread.ID)
	}
	now, err := checkpoint.Taker{Repo: c.Repository, Top: c.Top, Folder: c.chore.Path(c.thread.ID), DataDir: c.data}.Take()
	if err != nil {
		return now, record.Unsupported.Errorf("the files in %s cannot be read: %v", c.Top, err)
	}
	return now, nil
}

// Keep keeps trees and commits for as long as the thread lasts.
func (c *Checkout) Keep(ids ...string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, checkpoint.Keep(c.Repository, c.thread.ID, id))
	}
	return err
}

// mergeTrees applies to ours what theirs has changed since base.
func (c *Checkout) mergeTrees(base, ours, theirs string) (tree string, conflicts []string, _ error) {
	root, err := commitTree(c.AsReeve(), base, "base")
	if err != nil {
		return "", nil, err
	}
	ours, oursErr := commitTree(c.AsReeve(), ours, "ours", root)
	theirs, theirsErr := commitTree(c.AsReeve(), theirs, "theirs", root)
	if err := errors.Join(oursErr, theirsErr); err != nil {
		return "", nil, err
	}
	return c.mergeCommits(ours, theirs)
}

func commitTree(repo *git.Repository, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree + "^{tree}"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return repo.RunWithInput(message, args...)
}

// usageStatus is git's exit status for a flag that it does not know.
const usageStatus = 129

// mergeCommits changes no file. Where there are conflicts, the tree has their markers.
func (c *Checkout) mergeCommits(ours, theirs string) (tree string, conflicts []string, _ error) {
	output, err := c.Run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := git.Fields(output)
	switch {
	case len(fields) > 0 && (err == nil || git.ExitedWith(err, 1)):
		if err != nil && len(fields) == 1 {
			fields = append(fields, ".") // the conflict is between folders
		}
		return fields[0], fields[1:], nil
	case git.ExitedWith(err, usageStatus):
		return "", nil, record.Unsupported.Errorf("this needs git 2.38 or later")
	}
	return "", nil, record.Unsupported.Errorf("the two cannot be merged: %v", err)
}

// A refusal lists maxFiles, and its sentence has maxNamed.
const (
	maxFiles = 100
	maxNamed = 10
)

// conflict is the refusal for files that are in the way. why has a %s for them.
func conflict(why string, files []string) *record.Problem {
	return &record.Problem{Code: record.Conflict, Detail: fmt.Sprintf(why, nameFiles(files, maxNamed)), Files: asText(files)}
}

func nameFiles(files []string, limit int) string {
	var quoted []string
	for _, file := range files[:min(len(files), limit)] {
		quoted = append(quoted, fmt.Sprintf("%q", file))
	}
	if len(files) > limit {
		quoted = append(quoted, fmt.Sprint(len(files)-limit, " more"))
	}
	return strings.Join(quoted, ", ")
}

func asText(files []string) []string {
	files = slices.Clone(files[:min(len(files), maxFiles)])
	for i, file := range files {
		files[i] = strings.ToValidUTF8(file, "\ufffd")
	}
	return files
}
