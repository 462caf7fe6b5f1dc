package checkpoint

import (
	"errors"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// Order asks for the checkpoint at one end of a turn.
type Order struct {
	Top, Folder, DataDir string // as in Taker
	Thread               string
	Kept                 string // the tree of the last, which has its ref
	Since                string // the tree to count changes from, if any
}

// take reports a failure in the Changes, since that fails no run.
func (o Order) take() (taken provider.Checkpointed) {
	private := filepath.Join(o.Folder, "git")
	repo, err := git.Open(o.Top, private)
	if err == nil {
		taken.Checkpoint, err = Taker{Repo: repo, Top: o.Top, Folder: o.Folder, DataDir: o.DataDir, Ends: o.Since != ""}.Take()
	}
	if err == nil && taken.Tree != o.Kept {
		err = Keep(repo, o.Thread, taken.Tree)
	}
	if err == nil && o.Since != "" {
		taken.Changes, err = repo.Summary(o.Since, taken.Tree)
	}
	if err := errors.Join(err, scratch.Remove(private)); err != nil {
		return failed(err)
	}
	return taken
}

func failed(err error) (taken provider.Checkpointed) {
	taken.Changes.Error = err.Error()
	return taken
}
