package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// threadList is the inbox's threads, in their order.
type threadList struct {
	all, rows     []*threadRow // rows has those that pass the filter
	filter        screen.Editor
	lastPosition  int
	longestWorker int    // of the names of the threads' workers
	awaited       string // a new thread, to be selected once the stream has it
	requests      screen.Window
	threads       screen.Window
}

type threadRow struct {
	*record.Thread
	depth int
	above *threadRow
}

// urgency is least for the thread that comes first.
func urgency(t *record.Thread) int {
	return slices.Index([]bool{t.PendingRequests > 0, t.Status != record.Idle, wording.PutAside(*t) == "", true}, true)
}

// arrange takes threads, oldest first, and reports whether a row has moved.
func (l *threadList) arrange(threads []record.Thread) (hasMoved bool) {
	isListed := make(map[string]bool, len(threads))
	for i := range threads {
		isListed[threads[i].ID] = !threads[i].Archived
	}
	var tops []*record.Thread
	children := map[string][]*record.Thread{}
	urgencies := map[*record.Thread]int{}
	for i := range threads {
		switch t := &threads[i]; {
		case t.Archived:
		case isListed[t.Parent]:
			children[t.Parent] = append(children[t.Parent], t)
		default:
			tops = append(tops, t)
			urgencies[t] = urgency(t)
		}
	}
	slices.SortStableFunc(tops, func(a, b *record.Thread) int {
		return cmp.Or(urgencies[a]-urgencies[b], lookup.LastUsed(*b).Compare(lookup.LastUsed(*a)))
	})
	l.all = nil
	l.longestWorker = 0
	var add func(threads []*record.Thread, above *threadRow, depth int)
	add = func(threads []*record.Thread, above *threadRow, depth int) {
		for _, t := range threads {
			row := &threadRow{t, depth, above}
			l.all = append(l.all, row)
			l.longestWorker = max(l.longestWorker, len(t.Worker))
			add(children[t.ID], row, depth+1)
		}
	}
	add(tops, nil, 0)
	before := l.rows
	l.applyFilter()
	return len(before) > 0 && !slices.EqualFunc(before, l.rows, func(a, b *threadRow) bool { return a.ID == b.ID })
}

// applyFilter keeps the threads that have all its words, and those above them.
func (l *threadList) applyFilter() {
	wanted := strings.Fields(strings.ToLower(l.filter.Text()))
	l.rows = l.all
	if len(wanted) == 0 {
		return
	}
	isKept := map[*threadRow]bool{}
	for _, row := range l.all {
		text := row.filterText()
		if slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) && !row.hasIDThatBegins(word) }) {
			continue
		}
		for ; row != nil; row = row.above {
			isKept[row] = true
		}
	}
	l.rows = slices.DeleteFunc(slices.Clone(l.all), func(row *threadRow) bool { return !isKept[row] })
}

// hasIDThatBegins needs the prefix, or a short word would keep rows by chance.
func (r *threadRow) hasIDThatBegins(word string) bool {
	return record.KindOf(word) == record.KindThread && strings.HasPrefix(r.ID, word)
}

func (r *threadRow) filterText() string {
	parts := []string{r.Name, r.Title, r.Provider, r.Worker, wording.Place(*r.Thread), string(r.Status), r.statusCell().Text}
	if r.Unread {
		parts = append(parts, "unread")
	}
	if r.LastRun.Failed() {
		parts = append(parts, "failed")
	}
	return strings.ToLower(strings.Join(parts, " "))
}

func (l *threadList) indexOf(id string) int {
	return slices.IndexFunc(l.rows, func(row *threadRow) bool { return row.ID == id })
}

// deskName is what the desk calls a thread, safe to print.
func deskName(t record.Thread) string { return term.Line(cmp.Or(t.Name, t.Title, t.ID)) }

// statusCell is that of ls, with what holds an idle thread up in place of its outcome.
func (r *threadRow) statusCell() term.Cell {
	switch last := r.LastRun; {
	case r.Status == record.Working && r.WorkerAway:
		return term.Cell{Text: "worker away", Style: term.Yellow}
	case r.Status != record.Idle || r.Outside != "":
	case r.PendingRequests > 0:
		return term.Cell{Text: "asking", Style: term.Yellow}
	case last.Cause == record.CauseBudget, last.Cause == record.CauseRateLimit, last.Cause == record.CauseWorkerLost:
		return term.Cell{Text: strings.ReplaceAll(string(last.Cause), "_", " "), Style: term.Red}
	case r.QueueHeld:
		return term.Cell{Text: "queue held", Style: term.Yellow}
	}
	return wording.StatusOrOutcome(*r.Thread)
}

func (r *threadRow) workerCell() term.Cell {
	cell := wording.WorkerCell(r.Worker)
	if r.WorkerAway {
		cell.Style = term.Yellow
	}
	return cell
}

func (r *threadRow) changesCell() term.Cell {
	switch {
	case r.Changes.Files > 0:
		return term.Cell{Text: fmt.Sprintf("+%d -%d", r.Changes.Added, r.Changes.Removed)}
	case r.Changes.Error != "":
		return term.Cell{Text: "unknown", Style: term.Dim}
	}
	return wording.ChangesCell(*r.Thread)
}

func (r *threadRow) titleCell() term.Cell {
	cell := term.Cell{Text: cmp.Or(strings.Trim(r.Name+" · "+r.Title, " ·"), r.ID)}
	if r.depth > 0 {
		cell.Text = strings.Repeat("↳ ", r.depth) + cell.Text
	}
	if r.Unread {
		cell.Style = term.Bold
	}
	return cell
}
