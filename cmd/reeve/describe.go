package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func offers(t record.Thread, action record.Action) bool { return slices.Contains(t.Actions, action) }

func threadWords(t record.Thread) string {
	return fmt.Sprintf("%s · %s · %s · %s", t.ID, t.Provider, t.Mode, wording.PathOn(t.Worker, t.Cwd))
}

// attachmentWords is safe to print.
func attachmentWords(a record.Attachment) string {
	return term.ExactLine(fmt.Sprintf("attached %s (%s, %s)", a.Name, a.MediaType, phrase.Plural(a.Size, "byte")))
}

func viewOf(state record.State) *client.View {
	view := new(client.View)
	view.Apply(record.Event{Type: record.EventSnapshot, Change: record.Change{State: state}})
	return view
}

// effort says what it took to get from the start of one run to the end of another, delegated runs included.
func effort(runs []record.Run, first, last record.Run) string {
	text := " in " + phrase.Span(timeTaken(first, last))
	if u := usageSince(runs, first); u != (record.Usage{}) {
		text += fmt.Sprintf(" · %d tokens in, %d out", u.InputTokens, u.OutputTokens)
	}
	return text
}

func timeTaken(first, last record.Run) time.Duration {
	return max(last.ClosedAt.Sub(cmp.Or(first.StartedAt, last.StartedAt, last.ClosedAt)), 0)
}

func usageSince(runs []record.Run, first record.Run) (u record.Usage) {
	for _, run := range runs {
		if !run.CreatedAt.Before(first.CreatedAt) {
			u.InputTokens += run.Usage.InputTokens
			u.CachedInputTokens += run.Usage.CachedInputTokens
			u.OutputTokens += run.Usage.OutputTokens
		}
	}
	return u
}
