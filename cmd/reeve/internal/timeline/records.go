package timeline

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (t *Timeline) showRequest(r record.Request) {
	switch {
	case r.IsClosed():
		t.ended[r.ID] = true
		mark, style := "✓", term.Green
		if r.Decision == "" || r.Decision == record.Deny {
			mark = "✗"
			style = term.Yellow
		}
		how := wording.Ending(r)
		if t.absences.IsAway(r.Thread) && r.Delivered != nil && !*r.Delivered && !t.ended[r.Owner] {
			how += ", " + wording.NotYetDelivered
		}
		t.line(style, mark, term.Fit(how+" · "+term.Line(wording.Summary(r)), t.room()))
	case t.Prompts && !t.begun[r.ID]:
		t.begun[r.ID] = true
		t.line(term.Yellow, "?", term.Fit(r.ID+" · "+term.Line(wording.Summary(r)), t.room()))
	}
}

func (t *Timeline) showPrompt(run record.Run) {
	switch {
	case t.Prompts:
		t.line(term.Cyan, "›", t.console.Paint(term.Dim, run.ID+" · "+run.CreatedAt.Local().Format(time.DateTime)))
		t.console.Block("  ", term.Bold, term.Prose(wording.Summary(run)))
	case run.Origin == record.OriginCompact, run.Origin == record.OriginRetry:
		t.line(term.Cyan, "›", term.Fit(term.Line(wording.Summary(run)), t.room()))
	}
	for _, attachment := range run.Attachments {
		t.line(term.Cyan, "+", attachmentWords(attachment))
	}
}

// attachmentWords is safe to print.
func attachmentWords(a record.Attachment) string {
	return term.ExactLine(fmt.Sprintf("attached %s (%s, %s)", a.Name, a.MediaType, phrase.Plural(a.Size, "byte")))
}

func (t *Timeline) showRun(run record.Run, end bool) {
	if !t.begun[run.ID] {
		t.begun[run.ID] = true
		t.lastBegun = run.ID
		t.showPrompt(run)
	}
	t.ended[run.ID] = end
	if !end || run.Status == record.Completed {
		return
	}
	how := wording.Ending(run)
	if t.Prompts && run.ID != t.lastBegun { // or it would pass for the end of the prompt above it
		how += " · " + run.ID
	}
	t.line(term.Red, "✗", how)
	t.console.Block("  ", term.Plain, term.Prose(run.Error))
}

// showHelper marks the start or the end of a subagent or a task.
func (t *Timeline) showHelper(r record.Record, failure string, end bool) {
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

// ShowOrigin says where the conversation of a fork begins.
func (t *Timeline) ShowOrigin(state record.State) {
	for _, thread := range state.Threads {
		if thread.ID == t.thread && thread.ForkOf != "" && !t.begun[thread.ID] {
			t.begun[thread.ID] = true
			t.line(term.Cyan, "↳", "a fork of "+thread.ForkOf)
		}
	}
}

// ShowChanges counts the files that a run has changed, and names some.
func (t *Timeline) ShowChanges(run record.Run) {
	t.counted[run.ID] = true
	if run.Changes.Error != "" {
		t.line(term.Yellow, "±", wording.Changes(run.Changes)+t.console.Paint(term.Dim, " · reeve show "+run.ID))
		return
	}
	t.line(term.Cyan, "±", wording.Changes(run.Changes)+t.console.Paint(term.Dim, " · reeve diff "+run.ID))
	t.console.Block("    ", term.Dim, term.Fit(wording.Paths(run.Changes), t.console.Width()-4))
	t.console.Block("    ", term.Yellow, wording.Sharing(run.Changes))
}
