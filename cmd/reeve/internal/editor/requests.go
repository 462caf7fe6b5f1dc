package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// A request is a tool call of its own, so that nothing that the agent says later can change what the person is looking at.
// Only the stream closes it. The editor's answer is one among others, and the daemon takes the first.

const (
	// maxAsked is how many requests the editor has at once. The rest follow as those close.
	maxAsked = 32
	// maxRefusals is how many of the editor's answers to one request may be refused. A program would give the same for ever.
	maxRefusals = 3
)

// errNoAnswer is a response that decides nothing.
var errNoAnswer = errors.New("it was not answered here")

type requests struct {
	unasked []string                 // oldest first; the daemon limits how many can be pending
	shown   map[string]*shownRequest // while they are pending
	asked   int                      // how many of those wait for the editor
}

type shownRequest struct {
	call        int // the id of the JSON-RPC request, or zero while the editor has none
	refusals    int
	isAnswered  bool // by the editor
	isDismissed bool // the editor gave no answer
}

// noteRequest follows a request's record.
func (s *session) noteRequest(ctx context.Context, r record.Request, isNew bool) {
	shown := s.shown[r.ID]
	switch {
	case !r.IsClosed():
		if isNew {
			s.unasked = append(s.unasked, r.ID)
		}
	case shown != nil:
		how := wording.Ending(r)
		if r.AnsweredBy == record.ByUser && !shown.isAnswered {
			how += " outside the editor"
		}
		if asker, _ := s.view.Get(r.Thread).(record.Thread); asker.WorkerAway && r.Status == record.Answered {
			how += ", and delivered once its worker is back"
		}
		s.withdraw(r, how)
	case r.Thread == s.thread.ID && (r.Diff != "" || r.Decision == record.Deny):
		// Nobody was asked here, and the person would still want to see it.
		if whole, err := lookup.WholeRequest(ctx, s.Daemon, r); err == nil {
			call := s.callOf(whole)
			maps.Copy(call, s.outcomeOf(r, wording.Ending(r)))
			s.showCall(true, call)
		}
	}
}

// withdraw takes a request out of the editor, in both the ways that an editor may know.
func (s *session) withdraw(r record.Request, how string) {
	shown := s.shown[r.ID]
	delete(s.shown, r.ID)
	s.peer.cancel(shown.call)
	s.endCall(shown)
	s.showCall(false, s.outcomeOf(r, how))
}

func (s *session) endCall(shown *shownRequest) {
	if shown.call != 0 {
		shown.call = 0
		s.asked--
	}
}

func (s *session) outcomeOf(r record.Request, how string) object {
	status := "failed"
	if r.Decision == record.Allow || r.Decision == record.AllowSession {
		status = "completed"
	}
	return object{"toolCallId": r.ID, "status": status, "title": s.titleOf(r) + " (" + how + ")"}
}

func (s *session) withdrawAll(how string) {
	s.unasked = nil
	for _, id := range slices.Sorted(maps.Keys(s.shown)) {
		r, _ := s.view.Get(id).(record.Request)
		r.ID = id // its thread may have been deleted
		s.withdraw(r, how)
	}
}

func (s *session) askAgain(requests []record.Request) {
	for _, r := range requests {
		s.unasked = append(s.unasked, r.ID)
	}
}

// askDismissedAgain is for a new prompt, which shows that the person is back, and which may have to wait for these.
func (s *session) askDismissedAgain() {
	for _, id := range slices.Sorted(maps.Keys(s.shown)) {
		if s.shown[id].isDismissed {
			s.shown[id].isDismissed = false
			s.unasked = append(s.unasked, id)
		}
	}
}

// askNext asks nothing while the view is behind, when a request may seem pending that is not.
func (s *session) askNext(ctx context.Context) {
	for len(s.unasked) > 0 && s.asked < maxAsked && s.view.Live() {
		preview, isKnown := s.view.Get(s.unasked[0]).(record.Request)
		s.unasked = s.unasked[1:]
		if isKnown && !preview.IsClosed() {
			s.ask(ctx, preview)
		}
	}
}

func (s *session) ask(ctx context.Context, preview record.Request) {
	r, err := lookup.WholeRequest(ctx, s.Daemon, preview)
	if err != nil {
		s.tell(severityWarning, fmt.Sprintf("A request cannot be shown whole (%v). See it in 'reeve inbox', or with 'reeve show %s'.", err, preview.ID))
		return
	}
	shown := s.shown[r.ID]
	s.showCall(shown == nil, s.callOf(r))
	shown = cmp.Or(shown, &shownRequest{})
	s.shown[r.ID] = shown

	method, params := "session/request_permission", object{"toolCall": s.callOf(r), "options": optionsOf(r)}
	if !r.Kind.Approval() {
		schema, fits := formOf(r)
		if !s.can.forms || !fits {
			s.tell(severityWarning, fmt.Sprintf("%s asks something that this editor cannot take an answer to:\n%s\n%s", r.Provider, wordsOf(r), whereToAnswer(r)))
			return
		}
		method = "elicitation/create"
		params = object{"mode": "form", "toolCallId": r.ID, "message": s.formMessage(r), "requestedSchema": schema}
	}
	params["sessionId"] = s.id
	s.asked++
	shown.call = s.peer.call(method, params, func(response message) {
		s.post(job{do: func(_ *session, ctx context.Context, _ message) error {
			s.hear(ctx, r, shown, response)
			return nil
		}})
	})
}

func whereToAnswer(r record.Request) string {
	return "Answer it in 'reeve inbox', or with: " + card.HowToAnswer(r)
}

// hear passes the editor's answer on. Without one, the request still waits in the inbox.
func (s *session) hear(ctx context.Context, r record.Request, shown *shownRequest, response message) {
	if s.shown[r.ID] != shown {
		return // it was withdrawn while the response waited its turn
	}
	s.endCall(shown)
	verdict, err := verdictOf(r, response)
	if err != nil {
		s.dismiss(ctx, r, shown, err)
		return
	}
	err = s.Revive(ctx)
	if err == nil {
		_, err = s.Daemon.Answer(ctx, r.ID, verdict)
	}
	shown.isAnswered = err == nil
	if err == nil || errors.Is(err, record.RequestClosed) {
		return
	}
	text := "The answer was not taken: " + err.Error()
	if !r.Kind.Approval() {
		text += "\nIt was: " + string(response.Result)
	}
	s.tell(severityError, text)
	shown.refusals++
	if shown.refusals < maxRefusals {
		s.unasked = slices.Insert(s.unasked, 0, r.ID)
	} else {
		s.dismiss(ctx, r, shown, errNoAnswer)
	}
}

func (s *session) dismiss(ctx context.Context, r record.Request, shown *shownRequest, why error) {
	shown.isDismissed = true
	// An editor that cancels a turn also dismisses its requests, and the stream has yet to say that they have closed.
	if now, err := s.Daemon.Get(ctx, r.ID); err == nil && now.Head().IsClosed() {
		return
	}
	s.tell(severityWarning, fmt.Sprintf("A request still waits, since %v: %s\n%s", why, term.Line(headline(r)), whereToAnswer(r)))
}

func verdictOf(r record.Request, response message) (record.Verdict, error) {
	if response.Error != nil {
		return record.Verdict{}, fmt.Errorf("the editor failed to ask it (%.200s)", response.Error.Message)
	}
	var result struct {
		Outcome struct{ Outcome, OptionID string }
		Action  string
		Content json.RawMessage
	}
	switch {
	case json.Unmarshal(response.Result, &result) != nil:
	case r.Kind.Approval() && result.Outcome.Outcome == "selected":
		options := optionsOf(r)
		if i := slices.IndexFunc(options, func(o permissionOption) bool { return o.ID == result.Outcome.OptionID }); i >= 0 {
			return options[i].verdict, nil
		}
	case !r.Kind.Approval() && result.Action == "accept":
		return filledIn(r, result.Content), nil
	case !r.Kind.Approval() && result.Action == "decline":
		return record.Verdict{Decision: record.Deny}, nil
	}
	return record.Verdict{}, errNoAnswer
}
