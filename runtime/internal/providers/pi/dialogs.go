package pi

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// questionID names the one question of a dialog.
const questionID = "answer"

// uiRequest is what any extension shows or asks, Reeve's own included.
type uiRequest struct {
	ID          string   `json:"id"`
	Method      string   `json:"method"`
	Title       string   `json:"title"`
	Message     string   `json:"message"`
	Placeholder string   `json:"placeholder"`
	Prefill     string   `json:"prefill"`
	Options     []string `json:"options"`
	Timeout     float64  `json:"timeout"`
	StatusKey   string   `json:"statusKey"`
	StatusText  string   `json:"statusText"`
}

// dialog is a request that waits for its reply.
type dialog struct {
	ref, id      string
	turn         *turn
	call, parent string // of an approval
	timed        bool
	reply        func(record.Verdict) object
}

func (d *dialog) holdsUp(call string) bool { return call != "" && (d.call == call || d.parent == call) }

func (c *codec) dialogOpened(step *provider.Step, line []byte) error {
	var request uiRequest
	err := wire.Unmarshal(line, &request) // a field of the wrong type leaves the id readable
	if err == nil {
		err = c.show(step, request)
	}
	if err != nil {
		reply(step, request.ID, cancelled())
	}
	return err
}

func (c *codec) show(step *provider.Step, request uiRequest) error {
	key := c.greeting.Key
	switch request.Method {
	case "setStatus":
		if key != "" && request.StatusKey == key {
			return c.switched(step, request.StatusText)
		}
	case "setWidget", "setTitle", "set_editor_text": // a terminal's decoration
	case "notify":
		if request.Message == key { // the extension says that no dialog is open
			c.withdraw(step, func(d *dialog) bool { return d.timed })
		} else {
			step.Emit(latest, provider.Notice{Text: request.Message})
		}
	case "confirm":
		c.confirm(step, request)
	case "input", "select", "editor":
		switch {
		case key == "" && request.Title == greetingTitle:
			return c.greeted(step, request)
		case key != "" && request.Title == key:
			return c.approve(step, request)
		}
		c.question(step, request)
	default:
		reply(step, request.ID, cancelled())
	}
	return nil
}

// confirm is no approval, which a mode could answer: it may be the user's own last line of defence.
func (c *codec) confirm(step *provider.Step, request uiRequest) {
	c.ask(step, &dialog{id: request.ID, timed: request.Timeout > 0, reply: func(v record.Verdict) object {
		return object{"confirmed": v.Decision == record.Allow}
	}}, provider.Asked{Ask: record.Ask{Kind: record.RequestElicitation, Title: lines(request.Title, request.Message), Decisions: wire.Decisions(false)}})
}

func (c *codec) question(step *provider.Step, request uiRequest) {
	question := record.Question{ID: questionID, Text: lines(request.Title, request.Placeholder+request.Prefill), Options: request.Options}
	c.ask(step, &dialog{id: request.ID, timed: request.Timeout > 0, reply: func(v record.Verdict) object {
		if given := v.Answers[questionID]; len(given) > 0 {
			return object{"value": given[0]}
		}
		return cancelled()
	}}, provider.Asked{Ask: record.Ask{
		Kind: record.RequestQuestion, Title: request.Title, Questions: []record.Question{question}, Decisions: wire.Decisions(false),
	}})
}

func lines(first, second string) string { return strings.TrimSpace(first + "\n" + second) }

func (c *codec) ask(step *provider.Step, d *dialog, asked provider.Asked) {
	d.ref = c.newRef()
	d.turn = c.turn
	c.dialogs = append(c.dialogs, d)
	asked.Ref = d.ref
	if t := c.tools[d.call]; t != nil {
		asked.Item = t.ref
	}
	step.Emit(latest, asked)
}

func (c *codec) answer(step *provider.Step, answer provider.Answer) {
	d := c.take(answer.Ref)
	if d != nil {
		reply(step, d.id, d.reply(answer.Verdict))
	}
}

// cancel is what lets an abort finish, if the dialog's extension did not pass on the signal.
func (c *codec) cancel(step *provider.Step, ref string) {
	d := c.take(ref)
	if d != nil {
		reply(step, d.id, cancelled())
	}
}

// withdraw closes dialogs that no answer can help. Pi never says that it has
// given one up, so each is cancelled too: it ignores a reply that it does not expect.
func (c *codec) withdraw(step *provider.Step, matches func(*dialog) bool) {
	c.dialogs = slices.DeleteFunc(c.dialogs, func(d *dialog) bool {
		if !matches(d) {
			return false
		}
		reply(step, d.id, cancelled())
		step.Emit(latest, provider.Withdrew{Ref: d.ref})
		return true
	})
}

func (c *codec) take(ref string) *dialog {
	i := slices.IndexFunc(c.dialogs, func(d *dialog) bool { return d.ref == ref })
	if i < 0 {
		return nil
	}
	d := c.dialogs[i]
	c.dialogs = slices.Delete(c.dialogs, i, i+1)
	return d
}

func cancelled() object { return object{"cancelled": true} }

func reply(step *provider.Step, id string, fields object) {
	fields["type"] = "extension_ui_response"
	fields["id"] = id
	step.Lines = append(step.Lines, wire.Marshal(fields))
}
