// Package card shows a request to whoever is to answer it, and reads what they type as a verdict.
// It never sends that: it knows no daemon, and no keyboard.
package card

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// A request that is longer than this may not fit on the screen, so its size is given below it.
const (
	tallLines = 12
	longBytes = 800
)

// maxIndented is how many arrays and objects a tool's input may have, and still be indented.
const maxIndented = 50

var askings = map[record.RequestKind]string{
	record.RequestCommand:     "asks to run a command",
	record.RequestFileChange:  "asks to change files",
	record.RequestTool:        "asks to use a tool",
	record.RequestNetwork:     "asks to reach a host outside its sandbox",
	record.RequestTrust:       "would load this project's own programs and allow rules",
	record.RequestQuestion:    "has a question",
	record.RequestElicitation: "asks for information",
}

// Show shows all that a request asks, on a console whose top may scroll out of sight.
func Show(console *term.Console, r record.Request, view *client.View) {
	if lines, size := ShowBody(console, r, view); lines > tallLines || size > longBytes {
		console.Block("  ", term.Yellow, fmt.Sprintf("That is %d lines and %d bytes: see that you have read it from the top.", lines, size))
	}
	if t, _ := view.Get(r.Thread).(record.Thread); t.WorkerAway && !r.IsClosed() {
		console.Block("  ", term.Yellow, term.Line("An answer is kept for now, since "+wording.Away(t.Worker)+"."))
	}
}

// ShowBody is Show for a screen that keeps its own account of what has been seen. It returns how much of the agent's text it has shown.
func ShowBody(console *term.Console, r record.Request, view *client.View) (lines, size int) {
	thread, _ := view.Get(r.Thread).(record.Thread)
	asks := cmp.Or(askings[r.Kind], "asks")
	if r.Plan != "" {
		asks = "asks to carry out a plan"
	}
	console.Linef("%s %s  %s", console.Paint(term.Yellow, "?"), console.Paint(term.Bold, term.Line(wording.OnWorker(r.Provider, thread.Worker))+" "+asks), console.Paint(term.Dim, r.ID))
	if who := wording.Asker(r, view); who != "" {
		console.Block("  ", term.Dim, term.Fit(term.Line("from "+who), console.Width()-2))
	}
	quote := func(style term.Style, text string) {
		lines += strings.Count(strings.TrimSuffix(text, "\n"), "\n") + min(len(text), 1)
		size += len(text)
		console.Quote(style, term.Exact(text))
	}
	// The title of one that blocks nothing is the start of its question, that of trust lists its programs, and that of network names its host.
	if r.Title != r.Command && r.Blocking && len(r.Programs) == 0 && r.Kind != record.RequestNetwork {
		quote(term.Dim, r.Title)
	}
	if r.Cwd != "" {
		quote(term.Dim, "in "+wording.PathOn(thread.Worker, r.Cwd))
	}
	if r.Command != "" {
		quote(term.Bold, "$ "+r.Command)
	}
	for line := range strings.Lines(r.Diff) {
		quote(wording.DiffStyle(line), line)
	}
	for line := range strings.Lines(r.Plan) {
		quote(wording.PlanStyle(line), line)
	}
	quote(term.Bold, r.Tool)
	quote(term.Bold, r.Host)
	quote(term.Plain, LaidOut(r.Input))
	QuotePrograms(thread.Worker, r.Programs, quote)
	for _, path := range OtherLocations(r) {
		quote(term.Dim, "concerns "+wording.PathOn(thread.Worker, path))
	}
	quoteOptions(r.Options, quote)
	for _, f := range Fields(r) {
		quote(term.Bold, strings.TrimSuffix(f.ID+": "+f.text, ": "))
		for i, option := range f.options {
			if i < len(f.descriptions) && f.descriptions[i] != "" {
				option += " — " + f.descriptions[i]
			}
			quote(term.Plain, fmt.Sprintf("  %d. %s", i+1, option))
		}
	}
	if !r.IsClosed() {
		showReach(console, r)
	}
	return lines, size
}

// OtherLocations returns the paths that a request concerns, less those that its diff names.
func OtherLocations(r record.Request) []string {
	isNamed := map[string]bool{}
	for line := range strings.Lines(r.Diff) {
		if path, isHeading := strings.CutPrefix(line, "+++ "); isHeading {
			isNamed[path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Locations), func(path string) bool { return isNamed[path+"\n"] })
}

// showReach says what an answer would decide beyond the request itself. It stands outside the bar, where an agent cannot write.
func showReach(console *term.Console, r record.Request) {
	if r.Kind == record.RequestNetwork {
		console.Block("  ", term.Dim, "Allowing or denying it stands for this host until the turn ends.")
	}
	ShowCovers(console, r)
	ShowProposal(console, r)
}

// ShowCovers says what an answer for the session would allow.
func ShowCovers(console *term.Console, r record.Request) {
	if r.Covers != "" {
		console.Block("  ", term.Dim, `"For the session" covers:`)
		console.Block("    ", term.Plain, term.ExactLine(r.Covers))
	}
}

// ShowProposal lists the rules that an answer for always would add.
func ShowProposal(console *term.Console, r record.Request) {
	if len(r.Proposed) > 0 {
		console.Block("  ", term.Dim, `"Always" adds `+phrase.Plural(len(r.Proposed), "rule")+":")
	}
	for _, rule := range r.Proposed {
		console.Block("    ", term.Plain, wording.Rule(rule))
	}
}

var decisionWords = map[record.Decision]string{record.Allow: "allow", record.AllowSession: "allow for the session", record.Deny: "deny"}

// quoteOptions says which of a provider's own options each answer sends, since their names may mean more than yes and no.
func quoteOptions(options []record.Option, quote func(term.Style, string)) {
	var unused []string
	for _, option := range options {
		if words, isUsed := decisionWords[option.Decision]; isUsed {
			quote(term.Dim, "if you "+words+", Reeve replies: "+option.Name)
		} else {
			unused = append(unused, option.Name)
		}
	}
	for _, name := range unused {
		quote(term.Dim, "a reply that Reeve never sends: "+name)
	}
}

// LaidOut indents JSON, unless it may be nested so deeply that the indentation would dwarf it.
func LaidOut(value json.RawMessage) string {
	var indented bytes.Buffer
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) > maxIndented || json.Indent(&indented, value, "", "  ") != nil {
		return string(value)
	}
	return indented.String()
}

// HowToAnswer names the commands that would answer a request.
func HowToAnswer(r record.Request) string {
	var how string
	switch fields := Fields(r); {
	case len(fields) > 1:
		how = "reeve answer %s --set ID=VALUE …, or "
	case len(fields) == 1:
		how = "reeve answer %s TEXT, or "
	case slices.Contains(r.Decisions, record.Allow):
		how = "reeve approve %s" + widerFlags(r) + ", or "
	case slices.Contains(r.Decisions, record.AllowSession):
		how = "reeve approve %s --session, or "
	}
	return fmt.Sprintf(how+"reeve deny %[1]s", r.ID)
}

func widerFlags(r record.Request) string {
	var flags []string
	if slices.Contains(r.Decisions, record.AllowSession) {
		flags = append(flags, "--session")
	}
	if len(r.Proposed) > 0 {
		flags = append(flags, "--always")
	}
	if len(flags) == 0 {
		return ""
	}
	return " (which takes " + phrase.OneOf(flags) + ")"
}

// QuotePrograms gives each of a project's programs to quote, under the name of its file.
func QuotePrograms(worker string, programs []record.Program, quote func(term.Style, string)) {
	for _, program := range programs {
		quote(term.Cyan, wording.PathOn(worker, program.File)+":")
		quote(term.Plain, program.Text)
	}
}
