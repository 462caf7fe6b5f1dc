package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Workers prints a table of them, and why any was refused.
func (p *Printer) Workers(workers []record.Worker) {
	if len(workers) == 0 {
		p.err.Hint("There is no worker. 'reeve worker add NAME' lets a machine join.")
		return
	}
	var rows [][]term.Cell
	for _, w := range workers {
		status := term.Cell{Text: wording.WorkerStatus(w)}
		if w.Status != record.Ready {
			status.Style = term.Yellow
		}
		rows = append(rows, []term.Cell{
			{Text: term.Line(w.Name)}, status, {Text: fmt.Sprintf("%d/%d", w.Sessions, w.Slots)}, {Text: term.Line(string(w.MaxMode))},
			{Text: term.Line(w.Version)}, {Text: term.Line(strings.Join(w.Labels, ","))}, {Text: phrase.List(w.Providers)},
		})
	}
	p.out.WrappingTable([]string{"NAME", "STATUS", "SESSIONS", "MAX MODE", "VERSION", "LABELS", "PROVIDERS"}, rows)
	for _, w := range workers {
		if w.Refused != "" {
			p.err.Hint(w.Name + " was refused: " + w.Refused)
		}
	}
}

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
