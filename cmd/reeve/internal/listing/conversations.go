package listing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// minConversationID is how much of one a terminal is shown, if that tells it from all the others.
const minConversationID = 8

// Conversations prints a table of the first of those that providers have on a worker, or for "" on the daemon's machine.
func (p *Printer) Conversations(ctx context.Context, all []record.Conversation, limit int, worker string) {
	if len(all) == 0 {
		p.err.Hint("No conversation was found for this directory. An ACP agent of your own is asked only with --provider.")
		return
	}
	var ids []string
	for _, one := range all {
		ids = append(ids, one.ID)
	}
	slices.Sort(ids)
	var rows [][]term.Cell
	for _, one := range all[:min(len(all), limit)] {
		id, age, thread := one.ID, "-", "-"
		if p.out.IsTerminal() {
			id = shortestStart(id, ids)
		}
		if !one.UpdatedAt.IsZero() {
			age = phrase.Span(time.Since(one.UpdatedAt))
		}
		if one.Thread != "" {
			t, _ := lookup.Thread(ctx, p.daemon, one.Thread) // without it, the thread goes by its id
			thread = cmp.Or(t.Name, one.Thread)
		}
		rows = append(rows, []term.Cell{{Text: id}, {Text: one.Provider}, {Text: age}, {Text: thread, Style: term.Dim}, {Text: one.Title}})
	}
	p.out.Table([]string{"ID", "PROVIDER", "AGE", "THREAD", "TITLE"}, rows)
	if more := len(all) - len(rows); more > 0 {
		p.err.Hint(fmt.Sprintf("%d older: a higher --limit shows them.", more))
	}
	if worker == "" {
		p.err.Hint("'reeve import ID' makes a thread of one.")
	} else {
		p.err.Hint("'reeve import ID', with the same --worker and --cwd, makes a thread of one.")
	}
}

// shortestStart returns as much of one of some sorted ids as no other begins with. Only its neighbours can be that like it.
func shortestStart(id string, sorted []string) string {
	at, _ := slices.BinarySearch(sorted, id)
	neighbours := slices.Concat(sorted[max(at-1, 0):at], sorted[at+1:min(at+2, len(sorted))])
	for length := range id {
		isShared := slices.ContainsFunc(neighbours, func(other string) bool { return strings.HasPrefix(other, id[:length]) })
		if length >= minConversationID && !isShared {
			return id[:length]
		}
	}
	return id
}
