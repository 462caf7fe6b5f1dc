package main

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file says where things are. The daemon's own machine goes without saying.

func onWorker(what, worker string) string {
	if worker == "" {
		return what
	}
	return what + " on worker " + worker
}

// pathOn does not take a worker's home for this one.
func pathOn(worker, path string) string {
	if worker == "" {
		return homeRelative(path)
	}
	return worker + ":" + path
}

// originOf gives the repository that a thread's worktree was made from, and not a worker's copy of it.
func originOf(t record.Thread) (worker, repository string) {
	if t.Worktree.Source != "" {
		return t.Worktree.SourceWorker, t.Worktree.Source
	}
	return t.Worker, cmp.Or(t.Worktree.Repository, t.Repository)
}

// withWorkers gives a table a column of them, at an index, unless every row is of the daemon's machine.
func withWorkers(headings []string, rows [][]term.Cell, at int, workers []string) ([]string, [][]term.Cell) {
	if cmp.Or(workers...) == "" {
		return headings, rows
	}
	for i, worker := range workers {
		rows[i] = slices.Insert(rows[i], at, workerCell(worker))
	}
	return slices.Insert(headings, at, "WORKER"), rows
}

func workerCell(worker string) term.Cell {
	if worker == "" {
		return term.Cell{Text: record.LocalWorker, Style: term.Dim}
	}
	return term.Cell{Text: worker}
}
