package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) update(ctx context.Context, thread string, update record.UpdateThread, what string) error {
	updated, err := c.daemon.UpdateThread(ctx, thread, update)
	if err != nil {
		return err
	}
	return c.report(updated, func() { c.out.Linef("%s %s", what, thread) })
}

func (c *cli) setCommand() *cobra.Command {
	var (
		mode                       record.Mode
		model, title, conversation string
		fresh                      bool
	)
	cmd := &cobra.Command{
		Use:   "set THREAD",
		Short: "Change a thread's mode, model, title or conversation",
		Long: `Change a thread's mode, model or title. A mode decides the requests that come after it.
A new model, a narrower mode or one that is confined differently also replaces the agent's
process, once that is idle. With --fresh, an idle thread's next prompt begins a new conversation.` + modesHelp,
		Example: "  reeve set thr_7x --mode edits\n  reeve set thr_7x --title \"Flaky login test\"\n  reeve set thr_7x --fresh",
	}
	choiceFlag(cmd, &mode, "mode", "what is approved without asking", record.Modes()...)
	cmd.Flags().StringVar(&model, "model", "", "the model's `name`; \"\" is the provider's default")
	cmd.Flags().StringVar(&title, "title", "", "the title")
	cmd.Flags().BoolVar(&fresh, "fresh", false, "begin a new conversation, which remembers nothing of this one")
	cmd.Flags().StringVar(&conversation, "resume", "", "go on with the provider's `conversation` that has this id")
	return c.onRecord(cmd, aThread, func(ctx context.Context, args []string) error {
		update := record.UpdateThread{
			Mode: ifGiven(cmd, "mode", mode), Model: ifGiven(cmd, "model", model), Title: ifGiven(cmd, "title", title),
			Conversation: ifGiven(cmd, "resume", conversation),
		}
		switch {
		case fresh && update.Conversation != nil:
			return usagef("give --fresh or --resume, not both")
		case update.Conversation != nil && conversation == "":
			return usagef("--resume needs a conversation's id: to begin a new one, give --fresh")
		case fresh:
			update.Conversation = new("")
		case update == record.UpdateThread{}:
			return usagef("give --mode, --model, --title, --fresh or --resume")
		}
		return c.update(ctx, args[0], update, "changed")
	})
}

func ifGiven[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// undoable completes a command that puts a thread aside, or with --undo brings it back.
func (c *cli) undoable(cmd *cobra.Command, past string, change func(on bool, args []string) (record.UpdateThread, error)) *cobra.Command {
	undo := cmd.Flags().Bool("undo", false, "bring the thread back")
	return c.onRecord(cmd, aThread, func(ctx context.Context, args []string) error {
		update, err := change(!*undo, args[1:])
		switch {
		case err != nil:
			return err
		case *undo:
			return c.update(ctx, args[0], update, "un"+past)
		}
		return c.update(ctx, args[0], update, past)
	})
}

func (c *cli) settleCommand() *cobra.Command {
	return c.undoable(&cobra.Command{
		Use:     "settle THREAD",
		Short:   "Mark an idle thread as dealt with, until it has new activity",
		Example: "  reeve settle thr_7x\n  reeve settle thr_7x --undo",
	}, "settled", func(on bool, _ []string) (record.UpdateThread, error) { return record.UpdateThread{Settled: &on}, nil })
}

func (c *cli) snoozeCommand() *cobra.Command {
	return c.undoable(&cobra.Command{
		Use:     "snooze THREAD [DURATION]",
		Short:   "Hide an idle thread for a while, or until it has new activity",
		Example: "  reeve snooze thr_7x 2h\n  reeve snooze thr_7x --undo",
	}, "snoozed", func(on bool, args []string) (record.UpdateThread, error) {
		update := record.UpdateThread{SnoozedUntil: new(time.Time)}
		if on != (len(args) > 0) {
			return update, usagef("give either a DURATION, such as 2h or 3d, or --undo")
		} else if on {
			length, err := runtime.ParseDuration(args[0])
			if err != nil {
				return update, usageError{err}
			}
			*update.SnoozedUntil = time.Now().Add(length).Truncate(time.Millisecond)
		}
		return update, nil
	})
}

func (c *cli) archiveCommand() *cobra.Command {
	return c.undoable(&cobra.Command{
		Use:     "archive THREAD",
		Short:   "Stop a thread and put it away, keeping its history",
		Example: "  reeve archive thr_7x\n  reeve archive thr_7x --undo",
	}, "archived", func(on bool, _ []string) (record.UpdateThread, error) { return record.UpdateThread{Archived: &on}, nil })
}

func (c *cli) rmCommand() *cobra.Command {
	return c.onRecord(&cobra.Command{
		Use:     "rm THREAD",
		Short:   "Delete an idle thread, those delegated from it, and their history",
		Example: "  reeve rm thr_7x",
	}, aThread, func(ctx context.Context, args []string) error {
		left, err := c.daemon.DeleteThreadAndReport(ctx, args[0])
		if err != nil {
			return err
		}
		done := struct {
			record.Change
			record.Deletion
		}{record.Change{Deleted: args}, left}
		return c.report(done, func() {
			c.out.Linef("deleted %s", args[0])
			showKept(c.out, left)
		})
	})
}

func showKept(console *term.Console, left record.Deletion) {
	for _, kept := range left.KeptWorktrees {
		console.Linef("%s", term.Line("kept the worktree "+kept.Path+", on the branch "+kept.Branch+": "+kept.Reason))
	}
}
