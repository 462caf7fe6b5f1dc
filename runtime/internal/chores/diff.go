package chores

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Patch returns the changes of a thread or a run, as git apply takes them. With paths, it has only those.
func (r *Runner) Patch(kind record.Kind, id string, paths []string) (string, error) {
	changes, err := r.diff(kind, id, machine.Diff{Paths: paths})
	return changes.Patch, err
}

// Files lists the same changes.
func (r *Runner) Files(kind record.Kind, id string) ([]record.FileChange, error) {
	changes, err := r.diff(kind, id, machine.Diff{AsFiles: true})
	return changes.Files, err
}

func (r *Runner) diff(kind record.Kind, id string, job machine.Diff) (machine.Changes, error) {
	history, err := r.HistoryOf(kind, id)
	if err != nil {
		return machine.Changes{}, err
	}
	changes, _, err := lookAt(r, history, func(h machine.History) machine.Job[machine.Changes] {
		job.History = h
		return job
	})
	return changes, err
}
