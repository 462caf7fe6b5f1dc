package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// toolLines is how much of a tool's output the timeline shows.
const toolLines = 4

// timeline prints a thread as it happens. It remembers what it has printed, so
// it can be shown history, snapshots and changes that overlap. Of the threads
// beneath, it shows only the requests.
type timeline struct {
	daemon  *client.Client
	console *term.Console
	thread  string
	prompts bool // shows each run's prompt, and each request as it is asked
	// label tells its lines from those of other threads on the same console. Their words would mix, so then none are streamed.
	label string

	spoken    map[string]speech // the items whose text is printed as it comes
	speaking  string
	subagents map[string]string // their titles
	begun     map[string]bool
	ended     map[string]bool
	counted   map[string]bool // the runs whose changes are shown, which may come after their end
	absences  absences
}

type speech struct {
	style   term.Style
	printed int // bytes
}

var speechStyles = map[record.ItemKind]term.Style{record.ItemMessage: term.Plain, record.ItemReasoning: term.Dim}

func newTimeline(daemon *client.Client, console *term.Console, thread string) *timeline {
	return &timeline{
		daemon: daemon, console: console, thread: thread,
		spoken: map[string]speech{}, subagents: map[string]string{}, begun: map[string]bool{}, ended: map[string]bool{},
		counted: map[string]bool{}, absences: newAbsences(),
	}
}

// skipClosed leaves out what was over by some time.
func (t *timeline) skipClosed(state record.State, by time.Time) {
	for r := range state.All() {
		h := r.Head()
		t.ended[h.ID] = h.IsClosed() && !h.ClosedAt.After(by)
		t.counted[h.ID] = t.ended[h.ID]
	}
}

// moment is something to print, and its place among the others.
type moment struct {
	at     time.Time
	rank   int // among those of one transaction
	record record.Record
}

const (
	rankItem = iota
	rankRequest
	rankEnd
	rankChanges
	rankStart
)

func (t *timeline) show(ctx context.Context, change record.Change) error {
	back, gone := t.absences.take(change.State)
	for _, news := range back {
		t.line(term.Green, "!", term.Line(news))
	}
	pieces := map[string][]record.Text{}
	for _, piece := range change.Text {
		if _, known := t.spoken[piece.Item]; known {
			t.speak(piece)
		} else {
			pieces[piece.Item] = append(pieces[piece.Item], piece)
		}
	}
	for _, m := range t.moments(change.State) {
		switch r := m.record.(type) {
		case record.Item:
			if err := t.showItem(ctx, r, pieces[r.ID]); err != nil {
				return err
			}
		case record.Request:
			t.showRequest(r)
		case record.Run:
			if m.rank == rankChanges {
				t.showChanges(r)
			} else {
				t.showRun(r, m.rank == rankEnd)
			}
		case record.Task:
			t.showHelper(r, r.Error, m.rank == rankEnd)
		case record.Subagent:
			t.subagents[r.ID] = r.Title
			t.showHelper(r, r.Error, m.rank == rankEnd)
		}
	}
	for _, news := range gone {
		t.line(term.Yellow, "!", term.Line(news))
	}
	return nil
}

func (t *timeline) moments(state record.State) (moments []moment) {
	for _, item := range state.Items {
		if t.streams(item) {
			moments = append(moments, moment{item.CreatedAt, rankItem, item})
		} else if item.IsClosed() {
			moments = append(moments, moment{item.ClosedAt, rankItem, item})
		}
	}
	for _, request := range state.Requests {
		moments = append(moments, moment{request.CreatedAt, rankRequest, request})
	}
	for _, run := range state.Runs {
		if !run.StartedAt.IsZero() {
			moments = append(moments, moment{run.StartedAt, rankStart, run})
		}
		if run.IsClosed() {
			moments = append(moments, moment{run.ClosedAt, rankEnd, run})
		}
		if run.IsClosed() && wording.Changes(run.Changes) != "" {
			moments = append(moments, moment{run.ClosedAt, rankChanges, run})
		}
	}
	for r := range (&record.State{Subagents: state.Subagents, Tasks: state.Tasks}).All() {
		moments = append(moments, moment{r.Head().CreatedAt, rankItem, r})
		if r.Head().IsClosed() {
			moments = append(moments, moment{r.Head().ClosedAt, rankEnd, r})
		}
	}
	moments = slices.DeleteFunc(moments, func(m moment) bool {
		h := m.record.Head()
		isShown := t.ended[h.ID]
		if m.rank == rankChanges {
			isShown = t.counted[h.ID]
		}
		return isShown || h.Thread != t.thread && m.rank != rankRequest
	})
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Or(a.at.Compare(b.at), a.rank-b.rank) })
	return moments
}

// streams reports whether an item is printed as it comes. Subagents talk at once, so each of theirs waits until it is whole.
func (t *timeline) streams(item record.Item) bool {
	_, spoken := speechStyles[item.Kind]
	return spoken && t.label == "" && record.KindOf(item.Owner) != record.KindSubagent
}

func (t *timeline) showItem(ctx context.Context, item record.Item, pieces []record.Text) error {
	if !t.streams(item) {
		t.ended[item.ID] = true
		if item.Kind == record.ItemPlan && item.Truncated {
			whole, err := content(ctx, t.daemon, item.ID)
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
		text, err := content(ctx, t.daemon, item.ID)
		if err != nil {
			return err
		}
		t.speak(record.Text{Item: item.ID, Text: text})
	}
	t.ended[item.ID] = item.IsClosed()
	if item.IsClosed() && t.speaking == item.ID {
		t.console.EndLine()
	}
	return nil
}

// speak prints the part of a piece that is new. An agent's words are indented, and Reeve's own are not.
func (t *timeline) speak(piece record.Text) {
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

func (t *timeline) showWhole(item record.Item) {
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

func (t *timeline) showRequest(r record.Request) {
	switch {
	case r.IsClosed():
		t.ended[r.ID] = true
		mark, style := "✓", term.Green
		if r.Decision == "" || r.Decision == record.Deny {
			mark = "✗"
			style = term.Yellow
		}
		how := wording.Ending(r)
		if t.absences.waiting[r.Thread].WorkerAway && r.Delivered != nil && !*r.Delivered && !t.ended[r.Owner] {
			how += ", " + wording.NotYetDelivered
		}
		t.line(style, mark, term.Fit(how+" · "+term.Line(wording.Summary(r)), t.room()))
	case t.prompts && !t.begun[r.ID]:
		t.begun[r.ID] = true
		t.line(term.Yellow, "?", term.Fit(r.ID+" · "+term.Line(wording.Summary(r)), t.room()))
	}
}

// showOrigin says where the conversation of a fork begins.
func (t *timeline) showOrigin(state record.State) {
	for _, thread := range state.Threads {
		if thread.ID == t.thread && thread.ForkOf != "" && !t.begun[thread.ID] {
			t.begun[thread.ID] = true
			t.line(term.Cyan, "↳", "a fork of "+thread.ForkOf)
		}
	}
}

func (t *timeline) showPrompt(run record.Run) {
	switch {
	case t.prompts:
		t.line(term.Cyan, "›", t.console.Paint(term.Dim, run.ID+" · "+run.CreatedAt.Local().Format(time.DateTime)))
		t.console.Block("  ", term.Bold, term.Prose(wording.Summary(run)))
	case run.Origin == record.OriginCompact, run.Origin == record.OriginRetry:
		t.line(term.Cyan, "›", term.Fit(term.Line(wording.Summary(run)), t.room()))
	}
	for _, attachment := range run.Attachments {
		t.line(term.Cyan, "+", attachmentWords(attachment))
	}
}

func (t *timeline) showRun(run record.Run, end bool) {
	if !t.begun[run.ID] {
		t.begun[run.ID] = true
		t.showPrompt(run)
	}
	t.ended[run.ID] = end
	if end && run.Status != record.Completed {
		t.line(term.Red, "✗", wording.Ending(run))
		t.console.Block("  ", term.Plain, term.Prose(run.Error))
	}
}

func (t *timeline) showChanges(run record.Run) {
	t.counted[run.ID] = true
	if run.Changes.Error != "" {
		t.line(term.Yellow, "±", wording.Changes(run.Changes)+t.console.Paint(term.Dim, " · reeve show "+run.ID))
		return
	}
	t.line(term.Cyan, "±", wording.Changes(run.Changes)+t.console.Paint(term.Dim, " · reeve diff "+run.ID))
	t.console.Block("    ", term.Dim, term.Fit(wording.Paths(run.Changes), t.console.Width()-4))
	t.console.Block("    ", term.Yellow, wording.Sharing(run.Changes))
}

// showHelper marks the start or the end of a subagent or a task.
func (t *timeline) showHelper(r record.Record, failure string, end bool) {
	h := r.Head()
	about := term.Line(wording.Summary(r)) + " · " + h.ID
	if task, _ := r.(record.Task); task.Changes.Files > 0 {
		about = wording.BriefChanges(task.Changes) + " · " + about
	}
	switch kind := wording.Kind(r); {
	case end:
		t.ended[h.ID] = true
		t.line(wording.Status(h).Style, "◆", term.Fit(kind+" "+wording.Ending(r)+" · "+about, t.room()))
		t.console.Block("  ", term.Plain, term.Prose(failure))
	case !t.begun[h.ID]:
		t.begun[h.ID] = true
		t.line(term.Cyan, "◇", term.Fit(kind+" started · "+about, t.room()))
	}
}

func (t *timeline) line(style term.Style, mark, text string) {
	t.console.Linef("%s %s%s", t.console.Paint(style, mark), t.console.Paint(term.Bold, t.label), text)
}

// room is the width that the text of a line has.
func (t *timeline) room() int { return t.console.Width() - 2 - uniseg.StringWidth(t.label) }

func content(ctx context.Context, daemon *client.Client, item string) (string, error) {
	body, err := daemon.Content(ctx, item)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}
