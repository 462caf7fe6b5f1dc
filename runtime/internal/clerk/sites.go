package clerk

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// site is a directory on some machine.
type site struct{ Worker, Dir string }

// dirOn gives "" for another machine.
func (s site) dirOn(worker string) string {
	if s.Worker != worker {
		return ""
	}
	return s.Dir
}

// repositoryOf returns the one on the thread's own machine.
func repositoryOf(thread record.Thread) site {
	if thread.Worktree.Repository == "" && thread.Worker == "" {
		return site{Dir: disk.CheckoutOf(thread.Cwd).Repository}
	}
	return site{thread.Worker, cmp.Or(thread.Worktree.Repository, thread.Repository, thread.Cwd)}
}

// sourceOf returns the repository that all the thread's objects pass through.
func sourceOf(thread record.Thread) site {
	if w := thread.Worktree; w.Source != "" {
		return site{w.SourceWorker, w.Source}
	}
	return repositoryOf(thread)
}
