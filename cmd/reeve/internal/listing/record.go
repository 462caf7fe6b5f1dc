package listing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Record prints all of one. Around it is its thread's tree, or nothing for a session, a subagent or an item.
func (p *Printer) Record(ctx context.Context, r record.Record, around record.State) {
	h := r.Head()
	status := wording.Status(h)
	if kind := record.KindOf(h.ID); kind == record.KindThread || kind == record.KindSession {
		status = wording.Standing(r)
	}
	p.out.Linef("%s  %s", p.out.Paint(term.Bold, h.ID), p.out.Paint(status.Style, status.Text))
	p.fields("thread", h.Thread, "created", when(h.CreatedAt), "closed", when(h.ClosedAt))
	p.workerFields(ctx, r, around)
	switch r := r.(type) {
	case record.Thread:
		p.describeThread(ctx, r, around)
	case record.Session:
		p.fields("pid", unlessZero(r.PID), "confinement", cmp.Or(phrase.List(wording.Confinement(r.Confinement)), "none"), "error", r.Error)
	case record.Run:
		p.describeRun(r)
	case record.Task:
		p.fields("title", r.Title, "child", r.ChildThread, "key", r.Key, "delivery", string(r.Delivery), "delivered to", r.DeliveredTo,
			"cannot wake", r.WakeError, "result", r.Result, "error", r.Error)
		p.pointToRest(r.Truncated, r.ResultItem)
		p.changeFields("changes", r.Changes)
	case record.Subagent:
		p.fields("owner", r.Owner, "kind", wording.Kind(r), "title", r.Title, "error", r.Error)
	case record.Item:
		p.fields("owner", r.Owner, "kind", string(r.Kind), "title", r.Title, "text", r.Text)
	case record.Request:
		p.describeRequest(r, lookup.ViewOf(around))
	}
}

// workerFields says where a record's work is done, and what of it waits for that machine.
func (p *Printer) workerFields(ctx context.Context, r record.Record, around record.State) {
	t := lookup.ThreadIn(around, r.Head().ThreadID())
	switch r := r.(type) {
	case record.Task:
		t = lookup.ThreadIn(around, r.ChildThread)
	case record.Session:
		t.Worker = r.Worker
	}
	p.fields("worker", t.Worker)
	if h := r.Head(); !h.IsClosed() {
		p.fields("held up", cmp.Or(wording.Absence(t), delay.ReadQueues(ctx, p.daemon).Why(t, around)))
	}
}

func (p *Printer) describeThread(ctx context.Context, t record.Thread, around record.State) {
	sourceWorker, repository := wording.Origin(t)
	if sourceWorker != t.Worker {
		repository += ", on " + cmp.Or(phrase.Labelled("worker", sourceWorker), "the daemon's machine")
	}
	p.fields("name", t.Name, "title", t.Title, "provider", t.Provider, "model", t.Model, "effort", t.Effort,
		"mode", string(t.Mode), "applied mode", string(t.AppliedMode), "directory", t.Cwd,
		"repository", repository, "branch", cmp.Or(t.Worktree.Branch, t.Branch), "came from", t.Worktree.From,
		"last merged", wording.LastMerge(t.Worktree), "fork of", t.ForkOf, "parent", t.Parent, "variables", phrase.List(t.EnvNames),
		"conversation", t.Conversation, "outside", wording.Outside(t), "put aside", wording.PutAside(t), "expires", p.expiry(ctx, t),
		"pending", unlessZero(t.PendingRequests), "actions", phrase.List(t.Actions))
	p.fields("usage", wording.SpentInFull(t.Usage), "delegated", wording.SpentInFull(t.DelegatedUsage), "budget", wording.Budget(t),
		"context", wording.Context(t.Context), "rate limit", wording.RateLimit(t.RateLimit))
	if retry, isPlanned := outcome.PlannedRetry(around, t.ID); isPlanned {
		p.fields("resumes", phrase.At(retry.ResumesAt))
	} else if t.AutoResume {
		p.fields("resumes", "by itself, after a rate limit")
	}
	p.changeFields("last changes", t.Changes)
	p.ruleFields(t.Rules)
	if last, isKnown := lookup.ViewOf(around).Get(t.LastRun.ID).(record.Run); isKnown {
		p.fields("last run", fmt.Sprintf("%s %s, %s ago", last.ID, wording.Status(last.Header).Text, phrase.Span(time.Since(last.ClosedAt))))
		p.resultFields(last)
	}
}

// expiry says when history_retention deletes a thread, if it will. A delegated one goes only with its family.
func (p *Printer) expiry(ctx context.Context, t record.Thread) string {
	if !t.Archived || t.Parent != "" {
		return ""
	}
	status, err := p.daemon.Status(ctx)
	if err != nil || status.Store.HistoryRetention == 0 {
		return ""
	}
	retention := time.Duration(status.Store.HistoryRetention * float64(time.Second))
	return phrase.At(t.ArchivedAt.Add(retention)) + ", and is then deleted"
}

func (p *Printer) describeRun(r record.Run) {
	p.fields("held because", wording.WhyHeld(r), "resumes", phrase.At(r.ResumesAt), "session", r.Session, "origin", string(r.Origin),
		"undoes", r.Undoes, "task", r.Task, "fell back to", r.FallbackModel,
		"tokens in", unlessZero(r.Usage.InputTokens), "cached", unlessZero(r.Usage.CachedInputTokens),
		"tokens out", unlessZero(r.Usage.OutputTokens), "cost", phrase.Dollars(r.Usage.CostUSD), "prompt", r.Prompt)
	for _, file := range r.Attachments {
		p.fields("attached", fmt.Sprintf("%s (%s, %s)", file.Name, file.MediaType, phrase.Bytes(int64(file.Size))))
	}
	p.resultFields(r)
	p.changeFields("changes", r.Changes)
}

func (p *Printer) resultFields(r record.Run) {
	p.fields("result", r.Result, "error", r.Error)
	p.pointToRest(r.Truncated, r.ResultItem)
}

func (p *Printer) pointToRest(truncated bool, item string) {
	if truncated {
		p.fields("the rest", "reeve show "+item)
	}
}

func (p *Printer) changeFields(label string, changes record.Changes) {
	p.fields(label, wording.Changes(changes), "because", changes.Error, "files", wording.Paths(changes), "shared", wording.Sharing(changes))
}

func (p *Printer) describeRequest(r record.Request, around *client.View) {
	p.fields("owner", r.Owner, "offers", phrase.List(r.Decisions), "note with", phrase.List(r.NoteWith), "decision", string(r.Decision), "by", string(r.AnsweredBy), "token", r.AnsweredWith,
		"message", r.Message, "content", string(r.Content), "answer run", r.AnswerRun)
	p.ruleFields(r.Rules)
	if r.Decision == record.AllowSession {
		p.fields("which covers", term.ExactLine(r.Covers))
	}
	if r.Always {
		for _, rule := range r.Proposed {
			p.fields("added", wording.Rule(rule))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.Answers)) {
		p.fields("answer", id+": "+phrase.List(r.Answers[id]))
	}
	if r.NoteUnsent {
		p.fields("the message", "was not passed on")
	}
	if delay.AwaitsDelivery(r, around) {
		p.fields("delivered", "not yet: its worker is away")
	} else if r.Delivered != nil {
		p.fields("delivered", fmt.Sprint(*r.Delivered))
	}
	card.Show(p.out, r, around)
	if !r.IsClosed() {
		p.err.Hint("  " + card.HowToAnswer(r))
	}
}

func (p *Printer) ruleFields(rules []record.Rule) {
	for _, rule := range rules {
		p.fields("rule", wording.RuleWithID(rule))
	}
}

// fields prints labels and values, less those that are empty.
func (p *Printer) fields(pairs ...string) {
	const labelWidth = 14
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			p.out.Print("  " + p.out.Paint(term.Dim, fmt.Sprintf("%-*s", labelWidth, pair[0])))
			p.out.Flow(strings.Repeat(" ", 2+labelWidth), term.Plain, term.Prose(pair[1]))
			p.out.EndLine()
		}
	}
}

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s (%s ago)", t.Local().Format(time.DateTime), phrase.Span(time.Since(t)))
}

func unlessZero[T int | int64](n T) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}
