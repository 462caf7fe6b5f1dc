package inbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file says which keys there are.

const listKeys = `The list
j k ↓ ↑	move; g and G go to its ends
Tab	go to the next request
Space b	scroll down and up, as PgDn and PgUp do; J and K by a row
y s a n	begin an answer, as a question's numbers do
Enter	open the thread, and Esc comes back
m	write a prompt
d	read its diff
x r e	stop it, resume it, archive it; Enter confirms
c	start a thread
/	filter, by any words of a row, "unread" or "failed"
q	leave, which stops nothing

`

const threadKeys = `An answer, which Enter sends
y	allow it once
s	allow what it covers, for the session
a	allow it always, by the rules that are shown
n	deny it; for a question or a form, /deny
n TEXT	deny it with a note; y: TEXT allows it with one
Shift-Tab	go back to a form's last field

On a line
Enter	send the prompt, which is queued if the agent is busy
Ctrl-S	steer the running turn with it
Ctrl-J	begin a new line, as Alt-Enter does
Tab	go between the prompt and the answer
Ctrl-N	show the thread's next request
PgUp PgDn	scroll, as ↑ and ↓ do
Ctrl-G	read the thread's diff
Ctrl-X	stop the thread
Ctrl-R	resume what is held
Ctrl-C	leave, which stops nothing; so does Ctrl-D on an empty line
`

func (d *desk) readKeys() {
	text := threadKeys
	if !d.isOpen {
		text = listKeys + text
	}
	d.overlay = &reader{desk: d, title: "Keys", write: func(console *term.Console) {
		const keysWidth = 13
		for line := range strings.Lines(text) {
			keys, does, isKey := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if !isKey {
				console.Linef(" %s", console.Paint(term.Bold, keys))
				continue
			}
			console.Print("   " + console.Paint(term.Cyan, fmt.Sprintf("%-*s", keysWidth-3, keys)))
			console.Flow(strings.Repeat(" ", keysWidth), term.Plain, does+"\n")
		}
	}}
}

// hints are the keys that matter now, each before what it does, with the most useful first.
func (d *desk) hints() []string {
	switch {
	case d.overlay != nil:
		return d.overlay.hints()
	case d.confirming != nil:
		return []string{"Enter yes", "Esc no"}
	case d.focus == onFilter:
		return []string{"Enter keep it", "Esc clear it"}
	case d.focus == onList:
		return d.listHints()
	case d.focus == onAnswer:
		return d.answerHints()
	}
	hints := []string{"Enter send"}
	if d.thread.Status != record.Idle {
		hints = []string{"Enter queue"}
	}
	if d.card != nil && !d.card.isSent && !d.card.isClosed {
		hints = append(hints, "Tab answer")
	}
	hints = append(hints, d.actionHints("Ctrl-S steer", "Ctrl-X stop", "Ctrl-R resume", "Ctrl-G diff")...)
	return append(hints, d.leavingHint(), "Ctrl-J new line")
}

func (d *desk) actionHints(steer, stop, resume, diff string) (hints []string) {
	add := func(hint string, isUseful bool) {
		if isUseful && hint != "" {
			hints = append(hints, hint)
		}
	}
	add(steer, lookup.Offers(d.thread, record.ActionSteer))
	add(stop, lookup.Offers(d.thread, record.ActionStop) && d.thread.Status != record.Idle)
	add(resume, lookup.Offers(d.thread, record.ActionResume))
	add(diff, d.thread.Changes.Files > 0)
	return hints
}

func (d *desk) leavingHint() string {
	if d.list == nil {
		return "Ctrl-C leave"
	}
	return "Esc back"
}

func (d *desk) listHints() (hints []string) {
	if d.thread.ID == "" {
		return []string{"c new thread", "q quit"}
	}
	switch c := d.card; {
	case c == nil && len(d.pending) > 0:
		hints = []string{"Tab request"}
	case c == nil || c.isClosed || c.isSent || d.fresh.IsUp() || !d.view.Live():
	case c.request.Kind.Approval():
		hints = []string{"y allow", "n deny"}
	default:
		hints = []string{"y answer", "n decline"}
	}
	hints = append(hints, "Enter open", "m prompt")
	hints = append(hints, d.actionHints("", "x stop", "r resume", "d diff")...)
	return append(hints, "c new", "/ filter", "e archive", "q quit")
}

func (d *desk) answerHints() []string {
	c := d.card
	if c.isClosed {
		return []string{"Esc go on"}
	}
	hints := []string{"Enter answer"}
	if c.at < len(card.Fields(c.request))-1 {
		hints = []string{"Enter next field"}
	}
	if c.request.Kind.Approval() && slices.Contains(c.request.NoteWith, record.Deny) {
		hints = append(hints, "n TEXT deny with a note")
	}
	if count := len(d.candidates()); count > 1 {
		hints = append(hints, fmt.Sprint("Ctrl-N next of ", count))
	}
	return append(hints, "Tab prompt", d.leavingHint())
}

// drawHints has as many as fit. The keys of each are its first word, and any single letters or TEXT that follow.
func (d *desk) drawHints(hints []string, room int) string {
	row := ""
	for _, hint := range hints {
		words := strings.Fields(hint)
		keys := 1
		for len(words[keys]) == 1 || words[keys] == "TEXT" {
			keys++
		}
		longer := row + " " + d.out.Paint(term.Cyan, strings.Join(words[:keys], " ")) + " " + d.out.Paint(term.Dim, strings.Join(words[keys:], " ")) + " "
		if term.Columns(longer) > room {
			break
		}
		row = longer
	}
	return row
}
