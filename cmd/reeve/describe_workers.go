package main

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// withWorkers gives a table a column of them, at an index, unless every row is of the daemon's machine.
func withWorkers(headings []string, rows [][]term.Cell, at int, workers []string) ([]string, [][]term.Cell) {
	if cmp.Or(workers...) == "" {
		return headings, rows
	}
	for i, worker := range workers {
		rows[i] = slices.Insert(rows[i], at, wording.WorkerCell(worker))
	}
	return slices.Insert(headings, at, "WORKER"), rows
}
