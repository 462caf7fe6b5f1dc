package listing

import (
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Hits prints what a search has found.
func (p *Printer) Hits(page record.Page[record.Hit]) {
	width := p.out.Width()
	for _, hit := range page.Items {
		thread := wording.Handle(record.Thread{Header: record.Header{ID: hit.Thread}, Name: hit.Name})
		about := phrase.Dotted(string(hit.Kind), phrase.Span(time.Since(hit.CreatedAt))+" ago", hit.ID, term.Line(hit.Title))
		about = term.Fit(about, max(width-len(thread)-2, minSummary))
		p.out.Linef("%s  %s", p.out.Paint(term.Cyan, thread), p.out.Paint(term.Dim, about))
		before, match, after := fitHit(hit, width-2)
		p.out.Linef("  %s%s%s", before, p.out.Paint(term.Bold+";"+term.Yellow, match), after)
	}
	if len(page.Items) == 0 {
		p.err.Hint("Nothing has all of those words.")
	} else if page.Next != "" {
		p.err.Hint("There may be older ones: a higher --limit shows them.")
	}
}

// fitHit makes a hit's text safe, and shortens it at both ends so that the match stays in sight.
func fitHit(hit record.Hit, width int) (before, match, after string) {
	flat := strings.NewReplacer("\t", " ", "\r", " ", "\n", " ").Replace
	match = term.Fit(term.Prose(flat(hit.Match)), width-2)
	after = term.Prose(strings.TrimRight(flat(hit.After), " "))
	before = term.Prose(strings.TrimLeft(flat(hit.Before), " "))
	room := width - uniseg.StringWidth(match)
	roomBefore := max(room/3, room-uniseg.StringWidth(after), 1)
	if uniseg.StringWidth(before) > roomBefore {
		for uniseg.StringWidth(before) >= roomBefore {
			_, before, _, _ = uniseg.FirstGraphemeClusterInString(before, -1)
		}
		before = "…" + before
	}
	return before, match, term.Fit(after, room-uniseg.StringWidth(before))
}
