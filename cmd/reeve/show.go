package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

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

func (c *cli) showCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:     "show ID",
		Short:   "Show one record in full",
		Example: "  reeve show req_4kq   # the whole command or diff\n  reeve show itm_9d    # a tool's whole output",
	}, record.Kinds(), func(ctx context.Context, args []string) error {
		r, err := c.daemon.Get(ctx, args[0])
		if item, isItem := r.(record.Item); isItem && item.Truncated {
			item.Text, err = lookup.Content(ctx, c.daemon, item.ID)
			item.Truncated = false
			r = item
		}
		if err != nil {
			return err
		}
		if c.json {
			return c.printJSON(r, "  ")
		}
		return c.describeInPlace(ctx, r)
	})
}

// describeInPlace fetches what is around a record, where that has a part in its description.
func (c *cli) describeInPlace(ctx context.Context, r record.Record) (err error) {
	var around record.State
	switch shown := r.(type) {
	case record.Request:
		r = lookup.AsOffered(ctx, c.daemon, shown)
		around, err = c.daemon.Tree(ctx, shown.Thread)
	case record.Thread, record.Run, record.Task:
		around, err = c.daemon.Tree(ctx, r.Head().ThreadID())
	}
	if err != nil {
		return err
	}
	c.describe(ctx, r, around)
	id := r.Head().ID
	if thread := lookup.ThreadIn(around, r.Head().ThreadID()); thread.LastRun.ID == id {
		outcome.MarkRead(ctx, c.daemon, thread)
	} else if thread.ID == id {
		outcome.MarkRead(ctx, c.daemon, r)
	}
	return nil
}

func (c *cli) describe(ctx context.Context, r record.Record, around record.State) {
	h := r.Head()
	status := wording.Status(h)
	if kind := record.KindOf(h.ID); kind == record.KindThread || kind == record.KindSession {
		status = wording.Standing(r)
	}
	c.out.Linef("%s  %s", c.out.Paint(term.Bold, h.ID), c.out.Paint(status.Style, status.Text))
	c.fields("thread", h.Thread, "created", when(h.CreatedAt), "closed", when(h.ClosedAt))
	c.workerFields(ctx, r, around)
	switch r := r.(type) {
	case record.Thread:
		c.describeThread(r, around)
	case record.Session:
		c.fields("pid", unlessZero(r.PID), "confinement", cmp.Or(phrase.List(wording.Confinement(r.Confinement)), "none"), "error", r.Error)
	case record.Run:
		c.describeRun(r)
	case record.Task:
		c.fields("title", r.Title, "child", r.ChildThread, "key", r.Key, "delivery", string(r.Delivery), "delivered to", r.DeliveredTo,
			"cannot wake", r.WakeError, "result", r.Result, "error", r.Error)
		c.pointToRest(r.Truncated, r.ResultItem)
		c.changeFields("changes", r.Changes)
	case record.Subagent:
		c.fields("owner", r.Owner, "kind", wording.Kind(r), "title", r.Title, "error", r.Error)
	case record.Item:
		c.fields("owner", r.Owner, "kind", string(r.Kind), "title", r.Title, "text", r.Text)
	case record.Request:
		c.describeRequest(r, lookup.ViewOf(around))
	}
}

// workerFields says where a record's work is done, and what of it waits for that machine.
func (c *cli) workerFields(ctx context.Context, r record.Record, around record.State) {
	t := lookup.ThreadIn(around, r.Head().ThreadID())
	switch r := r.(type) {
	case record.Task:
		t = lookup.ThreadIn(around, r.ChildThread)
	case record.Session:
		t.Worker = r.Worker
	}
	c.fields("worker", t.Worker)
	if h := r.Head(); !h.IsClosed() {
		c.fields("held up", cmp.Or(wording.Absence(t), delay.ReadQueues(ctx, c.daemon).Why(t, around)))
	}
}

func (c *cli) describeThread(t record.Thread, around record.State) {
	sourceWorker, repository := wording.Origin(t)
	if sourceWorker != t.Worker {
		repository += ", on " + cmp.Or(phrase.Labelled("worker", sourceWorker), "the daemon's machine")
	}
	c.fields("name", t.Name, "title", t.Title, "provider", t.Provider, "model", t.Model, "effort", t.Effort,
		"mode", string(t.Mode), "applied mode", string(t.AppliedMode), "directory", t.Cwd,
		"repository", repository, "branch", cmp.Or(t.Worktree.Branch, t.Branch), "came from", t.Worktree.From,
		"last merged", wording.LastMerge(t.Worktree), "fork of", t.ForkOf, "parent", t.Parent, "variables", phrase.List(t.EnvNames),
		"conversation", t.Conversation, "outside", wording.Outside(t), "put aside", wording.PutAside(t),
		"pending", unlessZero(t.PendingRequests), "actions", phrase.List(t.Actions))
	c.fields("usage", wording.SpentInFull(t.Usage), "delegated", wording.SpentInFull(t.DelegatedUsage), "budget", wording.Budget(t),
		"context", wording.Context(t.Context), "rate limit", wording.RateLimit(t.RateLimit))
	if retry, isPlanned := outcome.PlannedRetry(around, t.ID); isPlanned {
		c.fields("resumes", phrase.At(retry.ResumesAt))
	} else if t.AutoResume {
		c.fields("resumes", "by itself, after a rate limit")
	}
	c.changeFields("last changes", t.Changes)
	c.ruleFields(t.Rules)
	if last, isKnown := lookup.ViewOf(around).Get(t.LastRun.ID).(record.Run); isKnown {
		c.fields("last run", fmt.Sprintf("%s %s, %s ago", last.ID, wording.Status(last.Header).Text, phrase.Span(time.Since(last.ClosedAt))))
		c.resultFields(last)
	}
}

func (c *cli) describeRun(r record.Run) {
	c.fields("held because", wording.WhyHeld(r), "resumes", phrase.At(r.ResumesAt), "session", r.Session, "origin", string(r.Origin),
		"undoes", r.Undoes, "task", r.Task, "fell back to", r.FallbackModel,
		"tokens in", unlessZero(r.Usage.InputTokens), "cached", unlessZero(r.Usage.CachedInputTokens),
		"tokens out", unlessZero(r.Usage.OutputTokens), "cost", phrase.Dollars(r.Usage.CostUSD), "prompt", r.Prompt)
	for _, file := range r.Attachments {
		c.fields("attached", fmt.Sprintf("%s (%s, %s)", file.Name, file.MediaType, phrase.Bytes(int64(file.Size))))
	}
	c.resultFields(r)
	c.changeFields("changes", r.Changes)
}

func (c *cli) resultFields(r record.Run) {
	c.fields("result", r.Result, "error", r.Error)
	c.pointToRest(r.Truncated, r.ResultItem)
}

func (c *cli) pointToRest(truncated bool, item string) {
	if truncated {
		c.fields("the rest", "reeve show "+item)
	}
}

func (c *cli) changeFields(label string, changes record.Changes) {
	c.fields(label, wording.Changes(changes), "because", changes.Error, "files", wording.Paths(changes), "shared", wording.Sharing(changes))
}

func (c *cli) describeRequest(r record.Request, around *client.View) {
	c.fields("owner", r.Owner, "offers", phrase.List(r.Decisions), "note with", phrase.List(r.NoteWith), "decision", string(r.Decision), "by", string(r.AnsweredBy), "token", r.AnsweredWith,
		"message", r.Message, "content", string(r.Content), "answer run", r.AnswerRun)
	c.ruleFields(r.Rules)
	if r.Decision == record.AllowSession {
		c.fields("which covers", term.ExactLine(r.Covers))
	}
	if r.Always {
		for _, rule := range r.Proposed {
			c.fields("added", wording.Rule(rule))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.Answers)) {
		c.fields("answer", id+": "+phrase.List(r.Answers[id]))
	}
	if r.NoteUnsent {
		c.fields("the message", "was not passed on")
	}
	if delay.AwaitsDelivery(r, around) {
		c.fields("delivered", "not yet: its worker is away")
	} else if r.Delivered != nil {
		c.fields("delivered", fmt.Sprint(*r.Delivered))
	}
	card.Show(c.out, r, around)
	if !r.IsClosed() {
		c.hint("  " + card.HowToAnswer(r))
	}
}

func (c *cli) ruleFields(rules []record.Rule) {
	for _, rule := range rules {
		c.fields("rule", wording.RuleWithID(rule))
	}
}

// fields prints labels and values, less those that are empty.
func (c *cli) fields(pairs ...string) {
	const labelWidth = 14
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			c.out.Print("  " + c.out.Paint(term.Dim, fmt.Sprintf("%-*s", labelWidth, pair[0])))
			c.out.Flow(strings.Repeat(" ", 2+labelWidth), term.Plain, term.Prose(pair[1]))
			c.out.EndLine()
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
