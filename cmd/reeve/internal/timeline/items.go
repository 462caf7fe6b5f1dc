package timeline

import (
	"cmp"
	"context"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// toolLines is how much of a tool's output the timeline shows.
const toolLines = 4

type speech struct {
	style   term.Style
	printed int // bytes
}

var speechStyles = map[record.ItemKind]term.Style{record.ItemMessage: term.Plain, record.ItemReasoning: term.Dim}

// streams reports whether an item is printed as it comes. Subagents talk at once, so each of theirs waits until it is whole.
func (t *Timeline) streams(item record.Item) bool {
	_, spoken := speechStyles[item.Kind]
	return spoken && t.Label == "" && record.KindOf(item.Owner) != record.KindSubagent
}

func (t *Timeline) showItem(ctx context.Context, item record.Item, pieces []record.Text) error {
	if !t.streams(item) {
		t.ended[item.ID] = true
		if item.Kind == record.ItemPlan && item.Truncated {
			whole, err := lookup.Content(ctx, t.daemon, item.ID)
			if err != nil {
				return err
			}
			item.Text = whole
		}
		t.showWhole(item)
		return nil
	}
	t.spoken[item.ID] = speech{style: speechStyles[item.Kind], printed: t.spoken[item.ID].printed}
	for _, piece := range append(pieces, record.Text{Item: item.ID, Text: item.Text}) {
		t.speak(piece)
	}
	if t.spoken[item.ID].printed < item.Size {
		text, err := lookup.Content(ctx, t.daemon, item.ID)
		if err != nil {
			return err
		}
		t.speak(record.Text{Item: item.ID, Text: text})
	}
	t.ended[item.ID] = item.IsClosed()
	if !item.IsClosed() {
		return nil
	}
	delete(t.spoken, item.ID)
	if t.speaking == item.ID {
		t.console.EndLine()
	}
	return nil
}

// speak prints the part of a piece that is new. An agent's words are indented, and Reeve's own are not.
func (t *Timeline) speak(piece record.Text) {
	s := t.spoken[piece.Item]
	old := s.printed - piece.Offset
	if old < 0 || old >= len(piece.Text) {
		return
	}
	if t.speaking != piece.Item {
		t.console.EndLine()
	}
	t.console.Flow("  ", s.style, term.Prose(piece.Text[old:]))
	s.printed = piece.Offset + len(piece.Text)
	t.speaking = piece.Item
	t.spoken[piece.Item] = s
}

func (t *Timeline) showWhole(item record.Item) {
	by := ""
	if record.KindOf(item.Owner) == record.KindSubagent {
		by = t.console.Paint(term.Dim, term.Line(cmp.Or(t.subagents[item.Owner], item.Owner))+": ")
	}
	switch item.Kind {
	case record.ItemReasoning:
	case record.ItemTool, record.ItemMessage:
		title := by + term.Line(cmp.Or(item.Title, "says"))
		if item.Status != record.Done {
			title += t.console.Paint(term.Dim, " ("+string(item.Status)+")")
		}
		t.line(wording.Status(item.Header).Style, "●", title)
		lines := strings.Split(strings.TrimSpace(term.Prose(item.Text)), "\n")
		if len(lines) > toolLines || item.Truncated {
			lines = append(lines[:min(len(lines), toolLines)], "… reeve show "+item.ID)
		}
		for _, line := range lines {
			t.console.Block("    ", term.Dim, term.Fit(line, t.console.Width()-4))
		}
	case record.ItemPlan:
		t.line(term.Cyan, "≡", by+"plan")
		for line := range strings.Lines(term.Prose(item.Text)) {
			t.console.Block("  ", wording.PlanStyle(line), line)
		}
	case record.ItemSteer:
		t.line(term.Cyan, "↪", term.Line(item.Text))
		t.console.Block("  ", term.Dim, term.Line(item.Title))
	default:
		if item.Request == "" { // which is shown itself
			t.line(term.Yellow, "!", by+term.Line(item.Text))
		}
	}
}
