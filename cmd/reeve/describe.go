package main

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func threadWords(t record.Thread) string {
	return fmt.Sprintf("%s · %s · %s · %s", t.ID, t.Provider, t.Mode, wording.PathOn(t.Worker, t.Cwd))
}

// effort says what it took to get from the start of one run to the end of another, delegated runs included.
func effort(runs []record.Run, first, last record.Run) string {
	text := " in " + phrase.Span(outcome.TimeTaken(first, last))
	if u := outcome.UsageSince(runs, first); u != (record.Usage{}) {
		text += fmt.Sprintf(" · %d tokens in, %d out", u.InputTokens, u.OutputTokens)
	}
	return text
}
