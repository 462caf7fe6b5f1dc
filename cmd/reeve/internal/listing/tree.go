package listing

import (
	"cmp"
	"context"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Tree draws who owns what.
func (p *Printer) Tree(ctx context.Context, state record.State) {
	tree := drawing{owned: byOwner(state), notes: p.waitsForWorkers(ctx, state)}
	for _, thread := range tree.owned[""] {
		p.draw(thread, tree, "", "")
	}
}

// byOwner groups records under their owners, or under their thread if the owner is too old to
// be there. A delegated thread goes under its latest task, and the threads at the top under "".
func byOwner(state record.State) map[string][]record.Record {
	state.Items = nil
	owned := map[string][]record.Record{}
	view := lookup.ViewOf(state)
	latestTask := map[string]string{}
	for _, task := range state.Tasks {
		latestTask[task.ChildThread] = task.ID
	}
	for r := range state.All() {
		owner := ""
		switch r := r.(type) {
		case record.Thread:
			owner = cmp.Or(latestTask[r.ID], r.Parent)
		case record.Run:
			owner = r.Session
		case record.Subagent:
			owner = r.Owner
		case record.Request:
			owner = r.Owner
		}
		if view.Get(owner) == nil {
			owner = r.Head().Thread
		}
		owned[owner] = append(owned[owner], r)
	}
	return owned
}

// drawing is a tree that is ready to be drawn.
type drawing struct {
	owned map[string][]record.Record
	notes map[string]string // on the status of a record
}

// waitsForWorkers has a note for each run and answer that does.
func (p *Printer) waitsForWorkers(ctx context.Context, state record.State) map[string]string {
	notes, view, queues := map[string]string{}, lookup.ViewOf(state), delay.ReadQueues(ctx, p.daemon)
	runs := lookup.RunsByThread(state)
	for _, t := range state.Threads {
		if next, isDue := delay.NextOnWorker(t, runs[t.ID]); isDue {
			notes[next.ID] = queues.Why(t, runs[t.ID])
		}
	}
	for _, r := range state.Requests {
		if delay.AwaitsDelivery(r, view) {
			notes[r.ID] = wording.NotYetDelivered
		}
	}
	return notes
}

func (p *Printer) draw(r record.Record, tree drawing, branch, indent string) {
	h, owned := r.Head(), tree.owned
	about := term.Line(wording.Summary(r))
	status := wording.Standing(r)
	if note := tree.notes[h.ID]; note != "" {
		status = term.Cell{Text: status.Text + ", " + term.Line(note), Style: term.Yellow}
	}
	idStyle := term.Plain
	if t, isThread := r.(record.Thread); isThread {
		about = term.Line(phrase.Dotted(t.Name, wording.OnWorker(t.Provider, t.Worker), string(cmp.Or(t.AppliedMode, t.Mode)), wording.Outside(t), wording.Summary(t)))
		idStyle = term.Bold
	}
	if s, _ := r.(record.Subagent); s.Job {
		about = wording.Kind(s) + " · " + about
	}
	if run, _ := r.(record.Run); !run.ResumesAt.IsZero() {
		about = "resumes " + phrase.At(run.ResumesAt)
	}
	room := max(p.out.Width()-uniseg.StringWidth(branch+h.ID+status.Text)-4, minSummary)
	line := p.out.Paint(term.Dim, branch) + p.out.Paint(idStyle, h.ID) + "  " + p.out.Paint(status.Style, status.Text) + "  " + term.Fit(about, room)
	p.out.Linef("%s", strings.TrimRight(line, " "))
	if t, isThread := r.(record.Thread); isThread {
		p.drawSpending(t, indent, len(owned[h.ID]) > 0)
	}
	for i, child := range owned[h.ID] {
		if i < len(owned[h.ID])-1 {
			p.draw(child, tree, indent+"├─ ", indent+"│  ")
		} else {
			p.draw(child, tree, indent+"└─ ", indent+"   ")
		}
	}
}

// drawSpending puts a thread's figures beneath it, as many to a line as fit.
func (p *Printer) drawSpending(t record.Thread, indent string, ownsAny bool) {
	margin := indent + "   "
	if ownsAny {
		margin = indent + "│  "
	}
	room := max(p.out.Width()-uniseg.StringWidth(margin), minSummary)
	var lines []string
	for _, figure := range []string{
		phrase.Labelled("effort", term.Line(t.Effort)), phrase.Labelled("spent", wording.Spent(t.TotalUsage())), phrase.Labelled("budget", wording.Budget(t)),
		phrase.Labelled("context", wording.Context(t.Context)), phrase.Labelled("rate limit", wording.RateLimit(t.RateLimit)),
	} {
		last := len(lines) - 1
		if last >= 0 && uniseg.StringWidth(phrase.Dotted(lines[last], figure)) <= room {
			lines[last] = phrase.Dotted(lines[last], figure)
		} else if figure != "" {
			lines = append(lines, figure)
		}
	}
	for _, line := range lines {
		p.out.Linef("%s", p.out.Paint(term.Dim, margin+term.Fit(line, room)))
	}
}
