package clerk

import (
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// A transcript has the latest of a conversation. These are in bytes.
const (
	maxTranscript = 48 << 10
	maxEntry      = 6 << 10
	// maxItems is how many of the newest are looked at.
	maxItems = 1000
)

// inheritance is a thread's conversation until some time. A provider can copy only its own, and on the same machine.
func (c *Clerk) inheritance(source record.Thread, until time.Time, canBeCopied bool) (from record.Inheritance, _ error) {
	runs, err := c.Chores.StartedRuns(source)
	if err != nil {
		return from, err
	}
	runs = slices.DeleteFunc(runs, func(r record.Run) bool { return r.StartedAt.After(until) })
	for _, run := range runs {
		if run.Origin != record.OriginUndo && canBeCopied {
			// After a run that has no position, the provider's own copy would lack what was said in it.
			from = record.Inheritance{Conversation: run.Conversation, Position: run.Position, Cwd: source.Cwd}
		}
	}
	items, err := desk.Newest(c.Store.Items, source.ID, maxItems, func(i record.Item) bool { return !i.CreatedAt.After(until) })
	slices.Reverse(items)
	from.Transcript = transcriptOf(runs, items)
	return from, err
}

func transcriptOf(runs []record.Run, items []record.Item) string {
	type entry struct {
		at        time.Time
		who, text string
	}
	var entries []entry
	for _, run := range runs {
		who := "Reeve"
		if run.Origin == record.OriginUser || run.Origin == record.OriginTask {
			who = "User"
		}
		entries = append(entries, entry{run.StartedAt, who, run.Prompt})
	}
	for _, item := range items {
		switch {
		case record.KindOf(item.Owner) != record.KindRun:
		case item.Kind == record.ItemMessage:
			entries = append(entries, entry{item.CreatedAt, "Agent", item.Text})
		case item.Kind == record.ItemSteer:
			entries = append(entries, entry{item.CreatedAt, "User", item.Text})
		case item.Kind == record.ItemTool:
			entries = append(entries, entry{item.CreatedAt, "Tool (" + string(item.Status) + ")", item.Title})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	// Later lines are indented, so that no text can pass for another speaker's.
	line := func(e entry) string {
		text := record.Cut(e.text, maxEntry)
		if text != e.text {
			text += " […]"
		}
		return e.who + ": " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	var lines []string
	room := maxTranscript - maxEntry
	for i, e := range slices.Backward(entries) {
		room -= len(line(e))
		if room < 0 && i > 0 { // the first says what it was all for
			lines = append(lines, "[…]\n", line(entries[0]))
			break
		}
		lines = append(lines, line(e))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "")
}
