package main

import (
	"context"
	"strings"
	"time"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	defaultHits = 20
	// maxHits is the most that the daemon gives in a page.
	maxHits = 1000
)

func (c *cli) searchCommand() *cobra.Command {
	var search client.Search
	cmd := c.online(&cobra.Command{
		Use:   "search WORDS...",
		Short: "Find prompts, replies and commands in all history",
		Long: `Find the prompts, replies and commands that have every word, in any case, newest first. An
argument with spaces is a phrase. 'reeve show' gives the whole of a hit.`,
		Example: "  reeve search flaky login\n  reeve search \"go test\" --thread login\n  reeve search -- --force",
	}, func(ctx context.Context, args []string) (err error) {
		search.Words = queryOf(args)
		if search.Words == "" {
			return exit.Usagef("there is no word to search for")
		}
		if search.Thread != "" {
			search.Thread, err = c.resolve(ctx, aThread, search.Thread)
			if err != nil {
				return err
			}
		}
		page, err := c.daemon.Search(ctx, search)
		if err != nil {
			return err
		}
		return c.report(page.Items, func() { c.showHits(page) })
	})
	cmd.Flags().Func("thread", "only in this `thread` and those beneath it", option.SetText(&search.Thread))
	option.Complete(cmd, "thread", c.completeMoreIDs(aThread))
	option.Limit(cmd, &search.Limit, defaultHits, maxHits)
	return cmd
}

// queryOf makes a phrase of each argument. No phrase can hold a double quote, so one divides it.
func queryOf(args []string) string {
	var phrases []string
	for _, arg := range args {
		for phrase := range strings.SplitSeq(arg, `"`) {
			if phrase = strings.TrimSpace(phrase); phrase != "" {
				phrases = append(phrases, `"`+phrase+`"`)
			}
		}
	}
	return strings.Join(phrases, " ")
}

func (c *cli) showHits(page record.Page[record.Hit]) {
	width := c.out.Width()
	for _, hit := range page.Items {
		thread := wording.Handle(record.Thread{Header: record.Header{ID: hit.Thread}, Name: hit.Name})
		about := phrase.Dotted(string(hit.Kind), phrase.Span(time.Since(hit.CreatedAt))+" ago", hit.ID, term.Line(hit.Title))
		about = term.Fit(about, max(width-len(thread)-2, minSummary))
		c.out.Linef("%s  %s", c.out.Paint(term.Cyan, thread), c.out.Paint(term.Dim, about))
		before, match, after := fitHit(hit, width-2)
		c.out.Linef("  %s%s%s", before, c.out.Paint(term.Bold+";"+term.Yellow, match), after)
	}
	if len(page.Items) == 0 {
		c.hint("Nothing has all of those words.")
	} else if page.Next != "" {
		c.hint("There may be older ones: a higher --limit shows them.")
	}
}

// fitHit makes a hit's text safe, and shortens it at both ends so that the match stays in sight.
func fitHit(hit record.Hit, width int) (before, match, after string) {
	flat := strings.NewReplacer("\t", " ", "\r", " ", "\n", " ").Replace
	match = term.Fit(term.Prose(flat(hit.Match)), width-2)
	after = term.Prose(strings.TrimRight(flat(hit.After), " "))
	before = term.Prose(strings.TrimLeft(flat(hit.Before), " "))
	room := width - uniseg.StringWidth(match)
	roomBefore := max(room/3, room-uniseg.StringWidth(after), 1)
	if uniseg.StringWidth(before) > roomBefore {
		for uniseg.StringWidth(before) >= roomBefore {
			_, before, _, _ = uniseg.FirstGraphemeClusterInString(before, -1)
		}
		before = "…" + before
	}
	return before, match, term.Fit(after, room-uniseg.StringWidth(before))
}
