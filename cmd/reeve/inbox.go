package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/inbox"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) inboxCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:   "inbox",
		Short: "Watch and answer every thread on one screen",
		Long: `Show every thread, what is waiting for you, and the selected request or timeline. From there you
answer, send, stop, start a thread and read a diff: ? lists the keys. Leaving stops nothing.
If no daemon is running, it starts one in the background.`,
	}, func(ctx context.Context, _ []string) error {
		if err := c.needScreen("'reeve ls' and 'reeve requests'"); err != nil {
			return err
		}
		if err := c.reachOrStart(ctx); err != nil {
			return err
		}
		return inbox.Run(ctx, c.daemon, c.out, c.err, "")
	})
}

func (c *cli) attachCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:   "attach THREAD",
		Short: "Follow a thread, answer it and send it prompts",
		Long: `Show a thread's timeline as it grows, with its requests and a line to type the next prompt.
? lists the keys. Ctrl-C and Ctrl-D leave, and stop nothing.
If no daemon is running, it starts one in the background.`,
		Example:           "  reeve attach fix-login\n  reeve attach thr_7x",
		ValidArgsFunction: c.completeIDs(aThread),
	}, func(ctx context.Context, args []string) error {
		if err := c.needScreen("'reeve logs -f' and 'reeve send'"); err != nil {
			return err
		}
		if err := c.reachOrStart(ctx); err != nil {
			return err
		}
		thread, err := c.resolve(ctx, aThread, args[0])
		if err != nil {
			return err
		}
		return inbox.Run(ctx, c.daemon, c.out, c.err, thread)
	})
}

func (c *cli) needScreen(instead string) error {
	switch {
	case c.json:
		return exit.Usagef("this command draws a screen, and has no --json: use %s", instead)
	case !term.IsTerminal(os.Stdin) || !term.IsTerminal(os.Stdout):
		return exit.Usagef("this command needs a terminal for its input and its output: in a script, use %s", instead)
	case !c.out.IsTerminal():
		return exit.Usagef("this command needs a terminal that can move its cursor, and TERM is %q: use %s", os.Getenv("TERM"), instead)
	}
	return nil
}
