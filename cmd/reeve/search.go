package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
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
		return c.report(page.Items, func() { c.listing().Hits(page) })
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
