// Package placement works out where a new thread would be: its machine, its directory there, and the providers that machine has.
// The daemon makes the choice of a worker, which this package only passes on.
package placement

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// LabelsIn splits at what no label has.
func LabelsIn(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

// HasWorktree reports whether one is asked for, or is implied by a choice of branch.
func HasWorktree(isolation record.Isolation, branching record.Branching) bool {
	return isolation == record.IsolationWorktree || isolation == "" && branching != record.Branching{}
}

// Machine gives a worker's name, auto, or "" for the daemon's machine. usual is the one that applies if none is asked for.
func Machine(asked record.Placement, usual string) string {
	switch {
	case asked.Worker == record.LocalWorker:
		return ""
	case asked.Worker == "" && len(asked.Labels) > 0:
		return record.AutoWorker
	}
	return cmp.Or(asked.Worker, usual)
}

// DirectoryOn makes a path absolute only where the shell's directory says what it means. A leading ~ is that machine's to expand.
func DirectoryOn(machine, typed string) (string, error) {
	if typed == "~" || strings.HasPrefix(typed, "~/") || machine != "" && typed != "." {
		return typed, nil
	}
	return filepath.Abs(typed)
}

// Directory is for a top-level thread, whose worktree is made from the daemon's machine.
func Directory(create record.CreateThread) (string, error) {
	if HasWorktree(create.Isolation, create.Branching) {
		return DirectoryOn("", create.Cwd)
	}
	return DirectoryOn(Machine(create.Placement, ""), create.Cwd)
}
