package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// declineWord declines a form, in which any other text could be an answer.
const declineWord = "/deny"

// dialog asks one request inline, a line at a time.
type dialog struct {
	request record.Request
	fields  []field // those not yet answered; with none, it asks for a decision
	values  map[string][]string
}

func newDialog(request record.Request) *dialog {
	return &dialog{request: request, fields: fieldsOf(request), values: map[string][]string{}}
}

func (d *dialog) offers(decision record.Decision) bool {
	return slices.Contains(d.request.Decisions, decision)
}

// offersAlways need not look at the token: only one that may add rules can send a prompt.
func (d *dialog) offersAlways() bool { return len(d.request.Proposed) > 0 }

var decisionChoices = map[record.Decision]string{
	record.Allow: "[y]es", record.AllowSession: "yes for this [s]ession", record.Deny: "[n]o",
}

func (d *dialog) prompt(console *term.Console) {
	console.EndLine()
	console.Print("  " + d.label(console) + " › ")
}

// label says what the next line is to be.
func (d *dialog) label(console *term.Console) string {
	var offered []string
	for _, decision := range d.request.Decisions {
		if decision == record.Deny && d.offersAlways() {
			offered = append(offered, "[a]lways")
		}
		offered = append(offered, decisionChoices[decision])
	}
	question, choices := "Allow?", strings.Join(offered, ", ")
	if len(d.fields) > 0 {
		question = term.Line(d.fields[0].id) + ":"
		choices = d.fields[0].howToFill() + ", or " + declineWord
	}
	return console.Paint(term.Bold, question) + " " + console.Paint(term.Dim, choices)
}

// hear takes a line, and returns the verdict once there is one.
func (d *dialog) hear(line string) (*record.Verdict, error) {
	if len(d.fields) == 0 {
		return d.decision(line)
	}
	if line == declineWord {
		return &record.Verdict{Decision: record.Deny}, nil
	}
	f := d.fields[0]
	if line == "" && f.required {
		return nil, errors.New("this one needs an answer")
	} else if line != "" {
		d.values[f.id] = f.pick(line)
	}
	if len(d.fields) > 1 {
		d.fields = d.fields[1:]
		return nil, nil
	}
	verdict, err := fill(d.request, d.values)
	if err != nil {
		*d = *newDialog(d.request)
		return nil, err
	}
	return &verdict, nil
}

// decision has no default: only a deliberate word approves.
func (d *dialog) decision(line string) (*record.Verdict, error) {
	word, note, _ := strings.Cut(line, " ")
	// Without the colon, "y not" would approve.
	word, isNoted := strings.CutSuffix(strings.ToLower(word), ":")
	note = strings.TrimSpace(note)
	switch {
	case word == "n" || word == "no":
		return &record.Verdict{Decision: record.Deny, Message: note}, nil
	case note != "" && !isNoted:
	case (word == "y" || word == "yes") && d.offers(record.Allow):
		return &record.Verdict{Decision: record.Allow, Message: note}, nil
	case (word == "s" || word == "session") && d.offers(record.AllowSession):
		return &record.Verdict{Decision: record.AllowSession, Message: note}, nil
	case (word == "a" || word == "always") && d.offersAlways():
		return &record.Verdict{Decision: record.Allow, Always: true, Message: note}, nil
	}
	return nil, errors.New("type one of the letters in brackets, then Enter")
}

func (f field) howToFill() string {
	how := "text"
	switch {
	case len(f.options) > 0 && f.multiple:
		how = "numbers with commas, text"
	case len(f.options) > 0:
		how = "a number, text"
	}
	if !f.required {
		how += ", nothing"
	}
	return how
}

// pick reads a line as the numbers of options if it can be, and otherwise as one value.
func (f field) pick(line string) (values []string) {
	for word := range strings.SplitSeq(line, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < 1 || n > len(f.options) || slices.Contains(f.options, line) {
			return []string{line}
		}
		values = append(values, f.options[n-1])
	}
	return values
}
