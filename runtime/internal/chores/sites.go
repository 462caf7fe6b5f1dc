package chores

import (
	"cmp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
)

// repositoryOf returns the one on the thread's own machine.
func repositoryOf(thread record.Thread) fleet.Site {
	if thread.Worktree.Repository == "" && thread.Worker == "" {
		return fleet.Site{Dir: disk.CheckoutOf(thread.Cwd).Repository}
	}
	return fleet.Site{Worker: thread.Worker, Dir: cmp.Or(thread.Worktree.Repository, thread.Repository, thread.Cwd)}
}

// sourceOf returns the repository that all the thread's objects pass through.
func sourceOf(thread record.Thread) fleet.Site {
	if w := thread.Worktree; w.Source != "" {
		return fleet.Site{Worker: w.SourceWorker, Dir: w.Source}
	}
	return repositoryOf(thread)
}
