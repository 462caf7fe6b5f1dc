package editor

import (
	"cmp"
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Subagents and tasks talk at the same time as their parent. So each is a tool call, whose content is its latest reply.

func (s *session) showHelper(ctx context.Context, r record.Record, isNew bool) {
	h := r.Head()
	if !isNew && !h.IsClosed() {
		return
	}
	call := helperCall(r)
	var content []object
	failure := ""
	switch r := r.(type) {
	case record.Subagent:
		failure = r.Error
	case record.Task:
		failure = r.Error
		if r.Result != "" {
			content = s.replyOf(ctx, s.resultOf(ctx, r))
		}
	}
	if h.IsClosed() && (h.Status != record.Completed || failure != "") {
		content = append(content, textContent(fenced("", wording.Ending(r)+"\n"+failure)))
	}
	if content != nil {
		call["content"] = content
	}
	s.showCall(isNew, call)
}

func helperCall(r record.Record) object {
	title := ""
	switch r := r.(type) {
	case record.Subagent:
		title = "Subagent: " + cmp.Or(r.Title, r.ID)
		if r.Job {
			title = "Background job: " + cmp.Or(r.Title, r.ID)
		}
	case record.Task:
		title = "Task: " + cmp.Or(r.Title, r.ID)
	}
	return object{"toolCallId": r.Head().ID, "title": term.Line(title), "status": callStatus(r.Head().Status)}
}

func (s *session) resultOf(ctx context.Context, task record.Task) record.Item {
	if task.Truncated {
		if item, err := s.Daemon.Get(ctx, task.ResultItem); err == nil {
			return item.(record.Item)
		}
	}
	return record.Item{Text: task.Result}
}

func (s *session) showSubagentsWords(ctx context.Context, item record.Item) {
	owner := s.view.Get(item.Owner)
	if owner == nil || !item.IsClosed() || item.Kind == record.ItemReasoning {
		return
	}
	call := helperCall(owner)
	call["content"] = s.replyOf(ctx, item)
	s.showCall(false, call)
}

func (s *session) replyOf(ctx context.Context, item record.Item) []object {
	text := s.textOf(ctx, item, maxToolOutput)
	if len(text) < item.Size {
		return []object{textContent(text), textContent(whereWhole(item))}
	}
	return []object{textContent(text)}
}
