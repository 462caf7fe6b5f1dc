package wording

import (
	"cmp"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file says where things are. The daemon's own machine goes without saying.

// OnWorker adds the worker that something is on, if it is on one.
func OnWorker(what, worker string) string {
	if worker == "" {
		return what
	}
	return what + " on worker " + worker
}

// PathOn does not take a worker's home for this one.
func PathOn(worker, path string) string {
	if worker == "" {
		return phrase.Path(path)
	}
	return worker + ":" + path
}

// Origin gives the repository that a thread's worktree was made from, and not a worker's copy of it.
func Origin(t record.Thread) (worker, repository string) {
	if t.Worktree.Source != "" {
		return t.Worktree.SourceWorker, t.Worktree.Source
	}
	return t.Worker, cmp.Or(t.Worktree.Repository, t.Repository)
}

// WorkerCell names a machine in a column of them.
func WorkerCell(worker string) term.Cell {
	if worker == "" {
		return term.Cell{Text: record.LocalWorker, Style: term.Dim}
	}
	return term.Cell{Text: worker}
}

// WorkerStatus says whether a worker is there, or for how long it has been away. It is safe to print.
func WorkerStatus(w record.Worker) string {
	switch {
	case w.Status != record.Away:
		return term.Line(string(w.Status))
	case w.Since.IsZero():
		return "away, never joined"
	case w.Draining:
		return "draining, away for " + phrase.Span(time.Since(w.Since))
	}
	return "away for " + phrase.Span(time.Since(w.Since))
}

// NotYetDelivered is said of an answer or a Stop that waits for a worker.
const NotYetDelivered = "not yet delivered"

// Away says that a worker is.
func Away(worker string) string { return "worker " + worker + " is away" }

// Absence is "" unless the thread waits for its worker.
func Absence(t record.Thread) string {
	switch {
	case !t.WorkerAway:
		return ""
	case t.Status == record.Stopping:
		return "Stop " + NotYetDelivered + ": " + Away(t.Worker)
	}
	return Away(t.Worker)
}
