package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime"
)

// update changes a thread. past is the word for what that has done to it.
func (c *cli) update(ctx context.Context, thread string, update record.UpdateThread, past string) (result, error) {
	updated, err := c.daemon.UpdateThread(ctx, thread, update)
	return result{updated, func() {
		c.out.Linef("%s %s", past, wording.Handle(updated))
		if updated.Archived {
			delay.HintUnheardStop(ctx, c.daemon, c.err, updated.Header)
		}
	}}, err
}

const undoHelp = "bring the thread back"

func undone(past string, undo bool) string {
	if undo {
		return "un" + past
	}
	return past
}

// undoable completes a command that puts a thread aside, or with --undo brings it back.
func (c *cli) undoable(cmd *cobra.Command, past string, change func(on bool, args []string) (record.UpdateThread, error)) *cobra.Command {
	undo := cmd.Flags().Bool("undo", false, undoHelp)
	return c.onRecord(cmd, aThread, func(ctx context.Context, args []string) error {
		update, err := change(!*undo, args[1:])
		if err != nil {
			return err
		}
		return c.reportResult(c.update(ctx, args[0], update, undone(past, *undo)))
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
			return update, exit.Usagef("give either a DURATION, such as 2h or 3d, or --undo")
		} else if on {
			length, err := runtime.ParseDuration(args[0])
			if err != nil {
				return update, exit.Usage(err)
			}
			*update.SnoozedUntil = time.Now().Add(length).Truncate(time.Millisecond)
		}
		return update, nil
	})
}

func (c *cli) archiveCommand() *cobra.Command {
	var undo bool
	cmd := c.onRecords(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "archive THREAD...",
		Short:       "Stop threads and put them away, keeping their history",
		Long:        "Stop each thread and put it away, keeping its history." + severalHelp,
		Example:     "  reeve archive thr_7x login\n  reeve archive thr_7x --undo",
	}, aThread, func(ctx context.Context, ids []string) error {
		return c.forEach(ctx, ids, func(id string) (result, error) {
			return c.update(ctx, id, record.UpdateThread{Archived: new(!undo)}, undone("archived", undo))
		})
	})
	cmd.Flags().BoolVar(&undo, "undo", false, undoHelp)
	return cmd
}
