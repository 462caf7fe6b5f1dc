package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) requestsCommand() *cobra.Command {
	var watch bool
	cmd := c.online(&cobra.Command{
		Use:     "requests",
		Short:   "List what is waiting for a person",
		Long:    "List the pending requests of all threads. The table shortens them: 'reeve show' has all that one asks.",
		Example: "  reeve requests\n  reeve requests -w",
	}, func(ctx context.Context, _ []string) error {
		if watch {
			return c.watchRequests(ctx)
		}
		state, err := stream.Snapshot(ctx, c.daemon)
		if err != nil {
			return err
		}
		requests := append([]record.Request{}, state.Requests...)
		view := lookup.ViewOf(state)
		return c.report(requests, func() {
			if len(requests) == 0 {
				c.hint("Nothing is waiting for you.")
				return
			}
			var rows [][]term.Cell
			var workers []string
			for _, r := range requests {
				workers = append(workers, lookup.ThreadIn(state, r.Thread).Worker)
				rows = append(rows, []term.Cell{
					{Text: r.ID}, {Text: wording.Handle(lookup.ThreadIn(state, r.Thread)), Style: term.Dim}, {Text: phrase.Span(time.Since(r.CreatedAt))},
					{Text: string(r.Kind), Style: term.Yellow}, {Text: asksInBrief(r, view)},
				})
			}
			c.out.Table(withWorkers([]string{"REQUEST", "THREAD", "AGE", "KIND", "ASKS"}, rows, 2, workers))
		})
	})
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep showing requests as they open and close")
	return cmd
}

func asksInBrief(r record.Request, view *client.View) string {
	parts := []string{wording.Summary(r)}
	if who := wording.Asker(r, view); who != "" {
		parts = append(parts, who)
	}
	if r.Covers != "" {
		parts = append(parts, "--session covers "+term.ExactLine(r.Covers))
	}
	return strings.Join(parts, "  · ")
}

func (c *cli) watchRequests(ctx context.Context) error {
	var view client.View
	shown, lost := map[string]bool{}, false // those shown as pending, and whether the link is
	c.hint("Watching for requests. Ctrl-C ends this.")
	for event, err := range stream.Follow(ctx, c.daemon, "", stream.ForEver) {
		if err != nil {
			return err
		}
		stream.Apply(&view, event, c.err)
		if event.Type == "" {
			lost = true
		} else if lost && view.Live() {
			lost = false
			c.hint("Connected again.")
		}
		news := event.Change.Requests
		if event.Type == record.EventSnapshot || len(event.Change.Deleted) > 0 {
			news = append(news, c.vanished(ctx, &view, shown)...)
		}
		for _, r := range news {
			if r.IsClosed() != shown[r.ID] {
				continue
			}
			shown[r.ID] = true
			if r.IsClosed() {
				delete(shown, r.ID)
			}
			if err := c.announce(ctx, r, &view); err != nil {
				return err
			}
		}
	}
	return nil
}

// vanished returns the shown requests that a snapshot has left out, which is
// how it says that they have closed. It forgets those of a deleted thread.
func (c *cli) vanished(ctx context.Context, view *client.View, shown map[string]bool) (closed []record.Request) {
	for id := range shown {
		if view.Get(id) != nil {
			continue
		}
		if r, err := lookup.Request(ctx, c.daemon, id); err == nil {
			closed = append(closed, r)
		} else {
			delete(shown, id)
		}
	}
	return closed
}

func (c *cli) announce(ctx context.Context, preview record.Request, view *client.View) error {
	r, err := lookup.WholeRequest(ctx, c.daemon, preview)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(r, "")
	case delay.AwaitsDelivery(r, view):
		c.out.Block("", term.Dim, r.ID+" "+wording.Ending(r)+", "+wording.NotYetDelivered)
	case preview.IsClosed():
		c.out.Block("", term.Dim, r.ID+" "+wording.Ending(r))
	default:
		r = lookup.AsOffered(ctx, c.daemon, r)
		card.Show(c.out, r, view)
		c.out.Block("  ", term.Dim, card.HowToAnswer(r))
	}
	return nil
}

func (c *cli) answer(ctx context.Context, id string, verdict record.Verdict) (result, error) {
	r, err := c.daemon.Answer(ctx, id, verdict)
	if err != nil {
		return result{}, err
	}
	if r.NoteUnsent {
		c.err.Linef("%s takes no note with this answer. To tell it, use: reeve send %s …", term.Line(r.Provider), r.Thread)
	}
	line := term.Fit(r.ID+" "+term.Line(delay.AnswerWords(ctx, c.daemon, r))+" · "+term.Line(wording.Summary(r)), c.out.Width())
	return result{r, func() { c.out.Linef("%s", line) }}, nil
}

func (c *cli) denyCommand() *cobra.Command {
	verdict := record.Verdict{Decision: record.Deny}
	cmd := c.onRecords(&cobra.Command{
		Use:     "deny REQUEST...",
		Short:   "Refuse what requests ask; their runs go on",
		Long:    "Refuse what each request asks. Its run goes on." + severalHelp,
		Example: "  reeve deny req_4kq req_9fe\n  reeve deny req_4kq --message \"Use the staging database\"",
	}, aRequest, func(ctx context.Context, ids []string) error {
		return c.forEach(ctx, ids, func(id string) (result, error) { return c.answer(ctx, id, verdict) })
	})
	cmd.Flags().StringVarP(&verdict.Message, "message", "m", "", "a note for the agent; the command says so if its provider takes none")
	return cmd
}

func (c *cli) answerCommand() *cobra.Command {
	var settings []string
	cmd := c.onRecord(&cobra.Command{
		Use:     "answer REQUEST [TEXT]",
		Short:   "Answer a question or fill in a form",
		Example: "  reeve answer req_4kq \"The second one\"\n  reeve answer req_4kq --set colour=red --set size=3",
	}, aRequest, func(ctx context.Context, args []string) error {
		r, err := lookup.Request(ctx, c.daemon, args[0])
		if err != nil {
			return err
		}
		fields := card.Fields(r)
		values := map[string][]string{}
		switch {
		case len(fields) == 0 || len(args) > 1 && len(fields) > 1:
			return fmt.Errorf("this request does not ask for one answer: use %s", card.HowToAnswer(r))
		case len(args) > 1:
			values[fields[0].ID] = args[1:]
		case len(settings) == 0:
			return exit.Usagef("give the answer as TEXT, or with --set")
		}
		for _, setting := range settings {
			id, value, found := strings.Cut(setting, "=")
			if !found {
				return exit.Usagef("--set takes ID=VALUE, not %q", setting)
			}
			values[id] = append(values[id], value)
		}
		verdict, err := card.Fill(r, values)
		if err != nil {
			return err
		}
		return c.reportResult(c.answer(ctx, r.ID, verdict))
	})
	cmd.Flags().StringArrayVar(&settings, "set", nil, "one `ID=VALUE`; repeat it for more questions, or for more choices")
	return cmd
}
