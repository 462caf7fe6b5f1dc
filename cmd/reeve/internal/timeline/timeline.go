// Package timeline prints a thread as it happens. It owns the order of what is printed, and that nothing is printed twice.
// It follows no stream, and answers nothing.
package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Timeline remembers what it has printed, so it can be shown history, snapshots and changes that overlap.
// Of the threads beneath its own, it shows only the requests.
type Timeline struct {
	daemon  *client.Client
	console *term.Console
	thread  string
	Prompts bool // shows each run's prompt, and each request as it is asked
	// Label tells its lines from those of other threads on the same console. Their words would mix, so then none are streamed.
	Label string

	spoken    map[string]speech // the items whose text is printed as it comes
	speaking  string
	subagents map[string]string // their titles
	begun     map[string]bool
	lastBegun string // of the runs
	ended     map[string]bool
	counted   map[string]bool // the runs whose changes are shown, which may come after their end
	absences  delay.Absences
}

// New returns one that has printed nothing.
func New(daemon *client.Client, console *term.Console, thread string) *Timeline {
	return &Timeline{
		daemon: daemon, console: console, thread: thread,
		spoken: map[string]speech{}, subagents: map[string]string{}, begun: map[string]bool{}, ended: map[string]bool{},
		counted: map[string]bool{}, absences: delay.NewAbsences(),
	}
}

// SkipClosed leaves out what was over by some time.
func (t *Timeline) SkipClosed(state record.State, by time.Time) {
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

// Show prints what is new in a change, and fetches any text that it has only the start of.
func (t *Timeline) Show(ctx context.Context, change record.Change) error {
	back, gone := t.absences.Take(change.State)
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
				t.ShowChanges(r)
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

func (t *Timeline) moments(state record.State) (moments []moment) {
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

func (t *Timeline) line(style term.Style, mark, text string) {
	t.console.Linef("%s %s%s", t.console.Paint(style, mark), t.console.Paint(term.Bold, t.Label), text)
}

// room is the width that the text of a line has.
func (t *Timeline) room() int { return t.console.Width() - 2 - uniseg.StringWidth(t.Label) }
