package editor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file turns a thread's changes into updates. Of the threads beneath it, only the requests are shown.

// How much of an item is fetched, in bytes. The editor is told where any more is.
const (
	maxMessage    = 64 << 20
	maxToolOutput = 64 << 10
)

// moment is something to show, and its place among the others.
type moment struct {
	at   time.Time
	rank int // among those of one transaction
	show func()
}

const (
	rankItem = iota
	rankRequest
	rankEnd
	rankStart
)

// show sends what is news in a change. before has each of its records as the editor last heard of it, if it has.
func (s *session) show(ctx context.Context, change record.Change, before map[string]record.Record) {
	pieces := map[string][]record.Text{}
	for _, piece := range change.Text {
		pieces[piece.Item] = append(pieces[piece.Item], piece)
		item, _ := s.view.Get(piece.Item).(record.Item)
		_, isSpeaking := s.spoken[piece.Item]
		_, isInChange := before[piece.Item]
		if isSpeaking {
			s.speak(item, piece)
		} else if item.Kind == record.ItemTool && item.Thread == s.thread.ID && !isInChange {
			s.showTool(ctx, item, false)
		}
	}
	var moments []moment
	for r := range change.All() {
		h := r.Head()
		was := before[h.ID]
		if was != nil && was.Head().IsClosed() || h.Thread != s.thread.ID && record.KindOf(h.ID) != record.KindRequest {
			continue
		}
		switch r := r.(type) {
		case record.Item:
			moments = append(moments, moment{h.CreatedAt, rankItem, func() { s.showItem(ctx, r, was == nil, pieces[r.ID]) }})
		case record.Subagent, record.Task:
			moments = append(moments, moment{h.CreatedAt, rankItem, func() { s.showHelper(ctx, r, was == nil) }})
		case record.Request:
			moments = append(moments, moment{h.CreatedAt, rankRequest, func() { s.noteRequest(ctx, r, was == nil) }})
		case record.Run:
			earlier, _ := was.(record.Run)
			moments = append(moments, s.momentsOf(ctx, r, !earlier.StartedAt.IsZero())...)
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Or(a.at.Compare(b.at), a.rank-b.rank) })
	for _, m := range moments {
		m.show()
	}
}

func (s *session) momentsOf(ctx context.Context, run record.Run, hadStarted bool) (moments []moment) {
	isOwn := s.turns[run.ID] != nil
	hasRun := !run.StartedAt.IsZero() || run.IsClosed() && run.Status != record.Cancelled
	if hasRun && !hadStarted && !isOwn {
		start := moment{cmp.Or(run.StartedAt, run.ClosedAt), rankStart, func() { s.showPrompt(ctx, run) }}
		if start.at.Equal(run.ClosedAt) {
			start.rank = rankEnd
		}
		moments = append(moments, start)
	}
	switch {
	case isOwn && run.IsClosed():
		moments = append(moments, moment{run.ClosedAt, rankEnd, func() { s.endTurn(ctx, run) }})
	case isOwn && run.HeldBy != "":
		moments = append(moments, moment{run.CreatedAt, rankEnd, func() { s.holdTurn(run) }})
	case hasRun && run.IsClosed() && run.Status != record.Completed:
		moments = append(moments, moment{run.ClosedAt, rankEnd, func() { s.tell(severityWarning, s.failureOf(run)) }})
	}
	return moments
}

// showPrompt says what began a run that the editor did not.
func (s *session) showPrompt(ctx context.Context, run record.Run) {
	if why := whyBegun(run.Origin); why != "" {
		s.tell(severityInfo, why)
		return
	}
	if run.PromptTruncated {
		if whole, err := s.Daemon.Get(ctx, run.ID); err == nil {
			run = whole.(record.Run)
		} else {
			run.Prompt += "…"
		}
	}
	s.say(byUser, run.ID, run.Prompt)
	for _, file := range run.Attachments {
		s.say(byUser, run.ID, "\n\nAttached: "+escaped(file.Name))
	}
}

// whyBegun stands in for a prompt that nobody typed.
func whyBegun(origin record.Origin) string {
	switch origin {
	case record.OriginWake:
		return "The agent is woken with the results of its tasks."
	case record.OriginAnswer:
		return "The agent is given the answer to its question."
	case record.OriginProvider:
		return "The agent goes on by itself."
	case record.OriginMerge:
		return "The agent is asked to resolve the conflicts of a merge."
	case record.OriginCompact:
		return "The conversation is compacted."
	case record.OriginRetry:
		return "The rate limit has reset, and the agent goes on."
	case record.OriginUndo:
		return "The changes of an earlier turn are undone."
	}
	return ""
}

func (s *session) showItem(ctx context.Context, item record.Item, isNew bool, pieces []record.Text) {
	isSubagents := record.KindOf(item.Owner) == record.KindSubagent
	switch {
	case item.Kind == record.ItemTool:
		s.showTool(ctx, item, isNew)
	case item.Kind == record.ItemNotice:
		if item.Request == "" && item.Text != "" { // a request is shown itself
			s.tell(severityInfo, item.Text)
		}
	case isSubagents:
		s.showSubagentsWords(ctx, item)
	case item.Kind == record.ItemMessage, item.Kind == record.ItemReasoning:
		s.showSpeech(ctx, item, pieces)
	case item.Kind == record.ItemPlan:
		s.showPlan(ctx, item)
	case item.Kind == record.ItemSteer && isNew:
		s.say(byUser, item.ID, s.textOf(ctx, item, maxMessage))
	}
}

func (s *session) showSpeech(ctx context.Context, item record.Item, pieces []record.Text) {
	if _, isSpeaking := s.spoken[item.ID]; !isSpeaking {
		s.spoken[item.ID] = 0 // so that its pieces are sent, even if it has no text yet
	}
	s.speak(item, record.Text{Text: item.Text})
	for _, piece := range pieces {
		s.speak(item, piece)
	}
	if s.spoken[item.ID] < item.Size {
		s.speak(item, record.Text{Text: s.textOf(ctx, item, maxMessage)})
	}
	if !item.IsClosed() {
		return
	}
	if s.spoken[item.ID] < item.Size {
		s.tell(severityWarning, whereWhole(item))
	}
	delete(s.spoken, item.ID)
}

// speak sends the part of a piece that is new. One that would leave a gap waits until its item closes.
func (s *session) speak(item record.Item, piece record.Text) {
	old := s.spoken[item.ID] - piece.Offset
	if old < 0 || old >= len(piece.Text) {
		return
	}
	kind := byAgent
	if item.Kind == record.ItemReasoning {
		kind = byThought
	}
	s.say(kind, item.ID, piece.Text[old:])
	s.spoken[item.ID] = piece.Offset + len(piece.Text)
}

// textOf returns an item's text as far as the record has counted it, up to a limit. If that cannot be had, it gives the preview.
func (s *session) textOf(ctx context.Context, item record.Item, limit int) string {
	if !item.Truncated {
		return item.Text
	}
	body, err := s.Daemon.Content(ctx, item.ID)
	if err != nil {
		return item.Text
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, int64(min(item.Size, limit+1))))
	if err != nil {
		return item.Text
	}
	return record.Cut(string(text), limit)
}

func whereWhole(item record.Item) string {
	return fmt.Sprintf("That is only the start: 'reeve show %s' has all %d bytes.", item.ID, item.Size)
}

// showPlan gives its prose as a message, and its checklist as ACP's plan.
func (s *session) showPlan(ctx context.Context, item record.Item) {
	lines := strings.Split(s.textOf(ctx, item, maxMessage), "\n")
	prose := lines[:max(len(lines)-len(item.Steps), 0)]
	s.say(byAgent, item.ID, strings.TrimSpace(strings.Join(prose, "\n")))
	if len(item.Steps) == 0 && item.Text != "" {
		return
	}
	entries := []object{}
	for _, step := range item.Steps {
		status := "pending"
		if step.Status == record.Running || step.Status == record.Completed {
			status = callStatus(step.Status)
		}
		entries = append(entries, object{"content": step.Text, "priority": "medium", "status": status})
	}
	s.update("plan", object{"entries": entries})
}

func (s *session) showTool(ctx context.Context, item record.Item, isNew bool) {
	title := cmp.Or(item.Title, "A tool")
	if owner, isSubagents := s.view.Get(item.Owner).(record.Subagent); isSubagents {
		title = cmp.Or(owner.Title, "Subagent") + ": " + title
	}
	output := item.Text
	if item.IsClosed() && !s.isReplaying {
		output = s.textOf(ctx, item, maxToolOutput)
	}
	content := []object{}
	if output != "" {
		content = append(content, textContent(fenced("", output)))
	}
	if item.IsClosed() && len(output) < item.Size {
		content = append(content, textContent(whereWhole(item)))
	}
	s.showCall(isNew, object{"toolCallId": item.ID, "title": term.Line(title), "status": callStatus(item.Status), "content": content})
}

func (s *session) showCall(isNew bool, call object) {
	if isNew {
		s.lastKind = ""
		s.update("tool_call", call)
	} else {
		s.update("tool_call_update", call)
	}
}

func callStatus(status record.Status) string {
	switch status {
	case record.Open, record.Running:
		return "in_progress"
	case record.Done, record.Completed:
		return "completed"
	}
	return "failed"
}
