package main

import (
	"context"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/listing"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func (c *cli) lsCommand() *cobra.Command {
	var (
		all, here bool
		filter    client.ThreadFilter
	)
	cmd := c.online(&cobra.Command{
		Use:   "ls",
		Short: "List threads, and how each stands",
		Long: `List threads. The status of an idle one is how its last run ended, and ` + listing.UnreadMark + ` marks an outcome
that nobody has read. The cost includes the threads beneath; where no provider has reported
one, it is the tokens.`,
		Example: "  reeve ls\n  reeve ls --here --unread\n  reeve ls --all --json",
	}, func(ctx context.Context, _ []string) (err error) {
		if here {
			filter.Here, err = os.Getwd()
			if err != nil {
				return err
			}
		}
		return c.list(ctx, filter, all)
	})
	cmd.Flags().BoolVarP(&all, "all", "a", false, "include those that are settled, snoozed, archived, or delegated and idle")
	cmd.Flags().BoolVar(&here, "here", false, "only those in this repository and its worktrees, or outside any, in this directory")
	cmd.Flags().BoolVar(&filter.Failed, "failed", false, "only those whose last run failed")
	cmd.Flags().BoolVar(&filter.Unread, "unread", false, "only those whose outcome nobody has read")
	return cmd
}

func (c *cli) list(ctx context.Context, filter client.ThreadFilter, all bool) error {
	wanted := filter
	if !all {
		wanted.Archived = new(false) // so that years of those cost nothing
	}
	threads, err := client.Collect(c.daemon.Threads(ctx, wanted))
	if err != nil {
		return err
	}
	total := len(threads)
	threads = listing.Arrange(threads, all)
	var live record.State
	if !c.json && slices.ContainsFunc(threads, listing.MayWait) {
		live, err = stream.Snapshot(ctx, c.daemon) // for their retries and queues
		if err != nil {
			return err
		}
	}
	return c.report(threads, func() {
		if len(threads) > 0 {
			c.listing().Threads(ctx, threads, live)
		}
		switch hidden := total - len(threads); {
		case total == 0 && !all && c.hasArchived(ctx, filter):
			c.hint("Only archived threads were found: --all shows them.")
		case total == 0 && filter == client.ThreadFilter{}:
			c.hint("There are no threads yet: 'reeve run' starts one.")
		case total == 0:
			c.hint("No thread matches.")
		case hidden > 0:
			c.hint(strconv.Itoa(hidden) + " settled, snoozed, or delegated and idle: --all shows them, and the archived.")
		}
	})
}

func (c *cli) hasArchived(ctx context.Context, filter client.ThreadFilter) bool {
	filter.Archived = new(true)
	for _, err := range c.daemon.Threads(ctx, filter) {
		return err == nil
	}
	return false
}
