package main

import (
	"context"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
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
		Long: `List threads. The status of an idle one is how its last run ended, and ` + unreadMark + ` marks an outcome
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
	threads, err := client.Collect(c.daemon.Threads(ctx, filter))
	if err != nil {
		return err
	}
	total := len(threads)
	threads = slices.DeleteFunc(byFamily(threads), func(t record.Thread) bool { return !all && isOutOfSight(t) })
	var live record.State
	mayWait := func(t record.Thread) bool {
		return t.AutoResume && t.QueueHeld || t.Worker != "" && t.Status == record.Working
	}
	if !c.json && slices.ContainsFunc(threads, mayWait) {
		live, err = stream.Snapshot(ctx, c.daemon) // for their retries and queues
		if err != nil {
			return err
		}
	}
	return c.report(threads, func() {
		if len(threads) > 0 {
			c.tabulate(ctx, threads, live)
		}
		switch hidden := total - len(threads); {
		case total == 0 && filter == client.ThreadFilter{}:
			c.hint("There are no threads yet: 'reeve run' starts one.")
		case total == 0:
			c.hint("No thread matches.")
		case hidden > 0:
			c.hint(strconv.Itoa(hidden) + " settled, snoozed, archived, or delegated and idle: --all shows them.")
		}
	})
}

func isOutOfSight(t record.Thread) bool {
	isDoneForParent := t.Parent != "" && t.Status == record.Idle && !t.QueueHeld && !t.Unread && t.Outside == ""
	return t.PendingRequests == 0 && (wording.PutAside(t) != "" || isDoneForParent)
}

// byFamily puts each thread's children right after it. One whose parent is not among them stands alone.
func byFamily(threads []record.Thread) []record.Thread {
	children, ordered := map[string][]record.Thread{}, threads[:0:0]
	listed := map[string]string{}
	for _, t := range threads { // oldest first, and so parents first
		listed[t.ID] = t.ID
		children[listed[t.Parent]] = append(children[listed[t.Parent]], t)
	}
	var add func(parent string)
	add = func(parent string) {
		for _, t := range children[parent] {
			ordered = append(ordered, t)
			add(t.ID)
		}
	}
	add("")
	return ordered
}
