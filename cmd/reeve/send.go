package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/attendance"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
)

const attendHelp = `
It waits until the thread is idle, tasks and wakes included, with progress on stderr and
the final result on stdout. It exits 1 unless its own run and the last one completed, or if
prompts are left held. On a terminal it asks requests inline. Ctrl-C stops this prompt's
work, and spares any other's. The prompt "-" is read from stdin. With --json it prints one
summary however it ends, with the thread's id, exit_status and any problem.`

// sendFlags are those that run and send share.
type sendFlags struct {
	detach    bool
	timeout   time.Duration
	onRequest attendance.Policy
}

func (f *sendFlags) define(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.detach, "detach", "d", false, "print the thread's id and return at once")
	f.defineForStaying(cmd)
}

func (f *sendFlags) defineForStaying(cmd *cobra.Command) {
	f.onRequest = attendance.WaitOnRequest
	option.Duration(cmd, &f.timeout, "timeout", "stop the prompt's work after this long, and exit 124")
	option.Choice(cmd, &f.onRequest, "on-request", "what to do when the agent asks", attendance.WaitOnRequest, attendance.DenyOnRequest, attendance.FailOnRequest)
}

func (f *sendFlags) check() error {
	if f.detach && (f.timeout != 0 || f.onRequest != attendance.WaitOnRequest) {
		return exit.Usagef("--timeout and --on-request need this command to stay, so they do not go with --detach")
	}
	return nil
}

func (c *cli) attend(flags sendFlags) *attendance.Command {
	return &attendance.Command{
		Daemon: c.daemon, Out: c.out, Err: c.err, JSON: c.json, Summary: &c.summary, Cleanup: c.cleanup, ServesDaemon: c.servesDaemon,
		Detach: flags.detach, Timeout: flags.timeout, OnRequest: flags.onRequest,
	}
}

func (c *cli) sendCommand() *cobra.Command {
	var (
		flags       sendFlags
		steer       bool
		attachments []string
	)
	cmd := c.onRecord(&cobra.Command{
		Annotations: marked(summedUp, deliberate),
		Use:         "send THREAD PROMPT",
		Short:       "Give a thread's agent another prompt",
		Long:        "Give a thread's agent another prompt, which is queued if the thread is busy.\n" + attendHelp,
		Example:     "  reeve send thr_7x \"Now add a test\"\n  reeve send thr_7x --steer --detach \"Leave the README alone\"\n  reeve send login --attach error.png \"It still fails\"",
	}, aThread, func(ctx context.Context, args []string) error {
		send, err := c.compose(ctx, flags, args[1], attachments)
		if err != nil {
			return err
		}
		send.Steer = steer
		return c.attend(flags).Send(ctx, args[0], send)
	})
	cmd.Flags().BoolVar(&steer, "steer", false, "join the running turn, if the provider can and nothing is attached; otherwise queue")
	attachFlag(cmd, &attachments)
	flags.define(cmd)
	return cmd
}
