// Package patch fetches what a thread or a run has changed, and shows it to a person. It touches no file, and runs no git.
package patch

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Difference has the files that have changed, or else the patch, and what is to be said beside either.
type Difference struct {
	Files []record.FileChange
	Patch string
	Note  string
}

// Read fetches the changes at some paths, or with none, all.
func Read(ctx context.Context, daemon *client.Client, id string, paths []string, filesOnly bool) (d Difference, err error) {
	if filesOnly || len(paths) > 0 {
		d.Files, err = daemon.Changes(ctx, id)
		if err != nil {
			return d, err
		}
		d.Files, paths = narrow(d.Files, paths)
	}
	if !filesOnly {
		d.Files = nil
		d.Patch, err = readPatch(ctx, daemon, id, paths)
		if err != nil {
			return d, err
		}
	}
	r, err := daemon.Get(ctx, id)
	if err != nil {
		return d, err
	}
	d.Note = Note(r, paths, d.Patch == "" && len(d.Files) == 0)
	return d, nil
}

// narrow keeps the files at some paths. To those it adds the other name of each rename, without which a patch has only half of it.
func narrow(all []record.FileChange, paths []string) (files []record.FileChange, widened []string) {
	if len(paths) == 0 {
		return all, nil
	}
	isWanted := func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(name+"/", path+"/") })
	}
	files = []record.FileChange{}
	widened = slices.Clone(paths)
	for _, file := range all {
		if !isWanted(file.Path) && !isWanted(file.OldPath) {
			continue
		}
		files = append(files, file)
		for _, name := range []string{file.Path, file.OldPath} {
			if name != "" && !isWanted(name) {
				widened = append(widened, name)
			}
		}
	}
	return files, widened
}

func readPatch(ctx context.Context, daemon *client.Client, id string, paths []string) (string, error) {
	body, err := daemon.Diff(ctx, id, paths...)
	if err != nil {
		return "", err
	}
	defer body.Close()
	var patch strings.Builder
	_, err = io.Copy(&patch, body)
	return patch.String(), err
}

// Note says what the changes of a thread or a run do not: whose they may be, or why there are none.
func Note(r record.Record, paths []string, isEmpty bool) string {
	thread, _ := r.(record.Thread)
	run, _ := r.(record.Run)
	switch {
	case !isEmpty && thread.Worktree.Removed:
		return "Its worktree has been pruned. This is what its runs changed."
	case !isEmpty && thread.Worktree.Path == "":
		return wording.Sharing(thread.Changes) + wording.Sharing(run.Changes)
	case !isEmpty:
		return ""
	case len(paths) > 0:
		return "Nothing has changed there. A path is from the top of the checkout."
	case thread.Worktree.Merged != "":
		return "Nothing has changed since it was merged " + wording.LastMerge(thread.Worktree) + "."
	}
	return "Nothing has changed."
}
