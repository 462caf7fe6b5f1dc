package card

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// DeclineWord declines a form, in which any other text could be an answer.
const DeclineWord = "/deny"

// Dialog asks one request inline, a line at a time.
type Dialog struct {
	Request record.Request
	fields  []Field // those not yet answered; with none, it asks for a decision
	values  map[string][]string
}

// NewDialog begins at the request's first field.
func NewDialog(request record.Request) *Dialog {
	return &Dialog{Request: request, fields: Fields(request), values: map[string][]string{}}
}

func (d *Dialog) offers(decision record.Decision) bool {
	return slices.Contains(d.Request.Decisions, decision)
}

// offersAlways need not look at the token: only one that may add rules can send a prompt.
func (d *Dialog) offersAlways() bool { return len(d.Request.Proposed) > 0 }

var decisionChoices = map[record.Decision]string{
	record.Allow: "[y]es", record.AllowSession: "yes for this [s]ession", record.Deny: "[n]o",
}

// FieldsLeft counts those that are not yet answered.
func (d *Dialog) FieldsLeft() int { return len(d.fields) }

// Skip passes over some fields, for the label of a later one.
func (d *Dialog) Skip(count int) { d.fields = d.fields[min(count, len(d.fields)):] }

// Prompt prints the label, for a line to be typed after it.
func (d *Dialog) Prompt(console *term.Console) {
	console.EndLine()
	console.Print("  " + d.Label(console) + " › ")
}

// Label says what the next line is to be.
func (d *Dialog) Label(console *term.Console) string {
	var offered []string
	for _, decision := range d.Request.Decisions {
		if decision == record.Deny && d.offersAlways() {
			offered = append(offered, "[a]lways")
		}
		offered = append(offered, decisionChoices[decision])
	}
	question, choices := "Allow?", strings.Join(offered, ", ")
	if len(d.fields) > 0 {
		question = term.Line(d.fields[0].ID) + ":"
		choices = d.fields[0].howToFill() + ", or " + DeclineWord
	}
	return console.Paint(term.Bold, question) + " " + console.Paint(term.Dim, choices)
}

// Hear takes a line, and returns the verdict once there is one.
func (d *Dialog) Hear(line string) (*record.Verdict, error) {
	if len(d.fields) == 0 {
		return d.decision(line)
	}
	if line == DeclineWord {
		return &record.Verdict{Decision: record.Deny}, nil
	}
	f := d.fields[0]
	if line == "" && f.required {
		return nil, errors.New("this one needs an answer")
	}
	if line != "" {
		given := f.pick(line)
		if _, err := f.convert(given); err != nil {
			return nil, err
		}
		d.values[f.ID] = given
	}
	if len(d.fields) > 1 {
		d.fields = d.fields[1:]
		return nil, nil
	}
	verdict, err := Fill(d.Request, d.values)
	if err != nil {
		*d = *NewDialog(d.Request)
		return nil, err
	}
	return &verdict, nil
}

// letters gives the letter that each word of a decision stands for.
var letters = map[string]rune{"y": 'y', "yes": 'y', "s": 's', "session": 's', "a": 'a', "always": 'a', "n": 'n', "no": 'n'}

// decision has no default: only a deliberate word approves.
func (d *Dialog) decision(line string) (*record.Verdict, error) {
	word, note, _ := strings.Cut(line, " ")
	// Without the colon, "y not" would approve.
	word, isNoted := strings.CutSuffix(strings.ToLower(word), ":")
	note = strings.TrimSpace(note)
	switch letter := letters[word]; {
	case letter == 'n':
		return &record.Verdict{Decision: record.Deny, Message: note}, nil
	case note != "" && !isNoted:
	case letter == 'y' && d.offers(record.Allow):
		return &record.Verdict{Decision: record.Allow, Message: note}, nil
	case letter == 's' && d.offers(record.AllowSession):
		return &record.Verdict{Decision: record.AllowSession, Message: note}, nil
	case letter == 'a' && d.offersAlways():
		return &record.Verdict{Decision: record.Allow, Always: true, Message: note}, nil
	}
	return nil, errors.New("type one of the letters in brackets, then Enter")
}

func (f Field) howToFill() string {
	how := "text"
	switch {
	case len(f.options) > 0 && f.multiple:
		how = "numbers with commas, text"
	case len(f.options) > 0:
		how = "a number, text"
	case f.jsonType == "integer":
		how = "a whole number"
	case f.jsonType == "number":
		how = "a number"
	}
	if !f.required {
		how += ", nothing"
	}
	return how
}

// pick reads a line as the numbers of options if it can be, and otherwise as one value.
func (f Field) pick(line string) (values []string) {
	for word := range strings.SplitSeq(line, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < 1 || n > len(f.options) || slices.Contains(f.options, line) {
			return []string{line}
		}
		values = append(values, f.options[n-1])
	}
	return values
}

// IsBareAnswer reports whether text is only a decision's word or the numbers of options, which mean nothing without their card.
func IsBareAnswer(text string) bool {
	word := strings.ToLower(text)
	return letters[word] != 0 || word == DeclineWord || strings.Trim(text, "0123456789, \n") == ""
}
