package wording

import (
	"cmp"
	"path/filepath"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// PutAside says how a thread has been put aside, or "" if it has not.
func PutAside(t record.Thread) string {
	switch {
	case t.Worktree.Removed:
		return "pruned"
	case t.Archived:
		return "archived"
	case t.Settled:
		return "settled"
	case t.SnoozedUntil.After(time.Now()):
		return "snoozed " + phrase.Span(time.Until(t.SnoozedUntil))
	}
	return ""
}

// StatusOrOutcome is a thread's status, or for an idle one how its last run ended.
func StatusOrOutcome(t record.Thread) term.Cell {
	cell := Status(t.Header)
	switch {
	case PutAside(t) != "":
		return term.Cell{Text: PutAside(t), Style: term.Dim}
	case t.Status != record.Idle:
	case t.Outside != "":
		cell = term.Cell{Text: "outside", Style: term.Cyan}
	case t.LastRun.Failed():
		cell = term.Cell{Text: "failed", Style: term.Red}
	case t.LastRun.Status == record.Completed:
		cell = term.Cell{Text: "completed", Style: term.Green}
	case t.LastRun.ID != "":
		cell.Text = "stopped"
	}
	if t.PendingRequests > 0 {
		cell.Text += " (" + strconv.Itoa(t.PendingRequests) + ")"
		cell.Style = term.Yellow
	}
	return cell
}

// Outside says who has a thread that Reeve does not run, or gives "".
func Outside(t record.Thread) string { return outsideWords[t.Outside] }

var outsideWords = map[record.Outside]string{
	record.OutsideTerminal: "in the provider's terminal",
	record.OutsideAgent:    "in an agent's MCP session",
}

// Place names a worktree by its repository, since its own folder has only an id.
func Place(t record.Thread) string {
	_, repository := Origin(t)
	place := filepath.Base(cmp.Or(repository, t.Cwd))
	if branch := cmp.Or(t.Worktree.Branch, t.Branch); branch != "" {
		return place + "@" + branch
	}
	return place
}
