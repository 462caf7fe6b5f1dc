package listing

import (
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Requests prints a table of those that are pending. The view has the threads and subagents that they come through.
func (p *Printer) Requests(requests []record.Request, view *client.View) {
	if len(requests) == 0 {
		p.err.Hint("Nothing is waiting for you.")
		return
	}
	var (
		rows    [][]term.Cell
		workers []string
	)
	for _, r := range requests {
		thread, _ := view.Get(r.Thread).(record.Thread)
		thread.ID = r.Thread // which may have just been deleted
		workers = append(workers, thread.Worker)
		rows = append(rows, []term.Cell{
			{Text: r.ID}, {Text: thread.Handle(), Style: term.Dim}, {Text: phrase.Span(time.Since(r.CreatedAt))},
			{Text: string(r.Kind), Style: term.Yellow}, {Text: asksInBrief(r, view)},
		})
	}
	p.out.Table(withWorkers([]string{"REQUEST", "THREAD", "AGE", "KIND", "ASKS"}, rows, 2, workers))
}

func asksInBrief(r record.Request, view *client.View) string {
	parts := []string{wording.Summary(r)}
	if who := wording.Asker(r, view); who != "" {
		parts = append(parts, who)
	}
	if r.Covers != "" {
		parts = append(parts, "--session covers "+term.ExactLine(r.Covers))
	}
	return strings.Join(parts, "  · ")
}
