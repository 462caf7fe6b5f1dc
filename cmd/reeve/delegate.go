package main

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
)

func (c *cli) delegateCommand() *cobra.Command {
	var (
		delegate record.Delegate
		timeout  time.Duration
	)
	cmd := c.onRecord(&cobra.Command{
		Annotations: marked(deliberate),
		Use:         "delegate THREAD PROMPT",
		Short:       "Hand a task to a new child of a thread",
		Long: `Hand a task to a new child of a thread, on any provider, and print the task's id. When the
task ends, the thread's agent is woken with its result. The prompt "-" is read from stdin.`,
		Example: "  reeve delegate thr_7x --provider claude --mode read-only \"Review the change\"\n" +
			"  reeve delegate login --label gpu --worktree \"Train the model\"\n" +
			"  reeve wait $(reeve delegate thr_7x --worktree \"Try the other approach\")",
	}, aThread, func(ctx context.Context, args []string) (err error) {
		delegate.Cwd, err = c.taskDirectory(ctx, args[0], delegate)
		if err != nil {
			return err
		}
		delegate.Task, err = c.readPrompt(ctx, args[1])
		if err != nil {
			return err
		}
		delegate.TimeoutSeconds = int(math.Ceil(timeout.Seconds()))
		task, err := c.daemon.Delegate(ctx, args[0], delegate)
		if err != nil {
			return err
		}
		return c.report(task, func() { c.out.Linef("%s", task.ID) })
	})
	cmd.Flags().StringVarP(&delegate.Provider, "provider", "p", "", "the coding agent's `name` (default: the thread's)")
	cmd.Flags().StringVar(&delegate.Model, "model", "", "the model's `name` (default: the thread's, or another provider's own)")
	c.effortFlag(cmd, &delegate.Effort, " (default: the thread's, on the same model)")
	option.Choice(cmd, &delegate.Mode, "mode", "the thread's mode, which is the default, or a narrower one", record.Modes()...)
	cmd.Flags().StringVar(&delegate.Title, "title", "", "the task's title (default: the start of the prompt)")
	cmd.Flags().StringVar(&delegate.Key, "key", "", "a `name`; repeating it gives the same task")
	cmd.Flags().FuncP("cwd", "C", "the `directory` that the child works in; for a worktree, one on the thread's machine (default: the thread's)", option.SetText(&delegate.Cwd))
	option.Complete(cmd, "cwd", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	option.Duration(cmd, &timeout, "timeout", "stop the task after this long")
	option.Worktree(cmd, &delegate.Isolation, &delegate.Branching)
	c.placementFlags(cmd, &delegate.Placement, "the thread's")
	c.completeProviders(cmd)
	return cmd
}

func (c *cli) taskDirectory(ctx context.Context, thread string, delegate record.Delegate) (string, error) {
	if delegate.Cwd == "" {
		return "", nil
	}
	parent, err := lookup.Thread(ctx, c.daemon, thread)
	if err != nil {
		return "", err
	}
	if placement.HasWorktree(delegate.Isolation, delegate.Branching) {
		return placement.DirectoryOn(parent.Worker, delegate.Cwd)
	}
	return placement.DirectoryOn(placement.Machine(delegate.Placement, parent.Worker), delegate.Cwd)
}
