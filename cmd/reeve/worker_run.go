package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/runtime"
)

const (
	joinVariable = "REEVE_JOIN"
	// maxJoinFile is far more than a join string, in bytes.
	maxJoinFile = 16 << 10
)

func (c *cli) runWorkerCommand() *cobra.Command {
	var (
		joinFile string
		stayDown bool
		flags    daemonFlags
	)
	cmd := offline(&cobra.Command{
		Use:   "run",
		Short: "Lend this machine to a daemon",
		Long: `Lend this machine to a daemon, with the providers, logins and limits that it has here. The join
string comes from $REEVE_JOIN or --join-file, and is remembered.

Ctrl-C ends the agents here. After SIGTERM or a crash they work on for the daemon's
limits.detach_grace, so a restart costs no turn; 'reeve shutdown' ends them sooner.`,
		Example: "  REEVE_JOIN='…' reeve worker run\n  reeve worker run --join-file /run/secrets/reeve-join",
	}, func(ctx context.Context, _ []string) error {
		config, err := c.launcher().Config(flags.configFile)
		if err != nil {
			return err
		}
		join, err := readJoin(joinFile)
		if err != nil {
			return err
		}
		logger := c.logger(os.Stderr, flags.level)
		system.OutlastTerminal()
		err = runtime.RunWorker(endingAgentsOnCtrlC(ctx), runtime.WorkerConfig{DataDir: config.DataDir, Join: join, Settings: config.Settings, Logger: logger})
		if left := len(runtime.WorkersAgents(config.DataDir)); left > 0 && ctx.Err() != nil {
			logger.Info("stopped; its agents work on until the daemon's detach_grace is over, or 'reeve shutdown' ends them", "sessions", left)
		}
		if stayDown && (errors.Is(err, runtime.ErrWorkerRemoved) || errors.Is(err, runtime.ErrWorkerRefused)) {
			logger.Error("stopped, and staying down", "error", err)
			return nil
		}
		return withJoinAdvice(err)
	})
	cmd.Args = takesNoJoin
	joinFlag(cmd, &joinFile)
	cmd.Flags().BoolVar(&stayDown, "stay-down", false, "exit 0 if the daemon removes or refuses this worker, so that a service manager does not start it again")
	flags.define(cmd)
	return cmd
}

// takesNoJoin does not quote an argument, which may be the secret.
func takesNoJoin(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return exit.Usagef("it takes no argument. Every user can read a command line, so put a join string in $%s, or use --join-file", joinVariable)
	}
	return nil
}

func joinFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().Func("join-file", "a `file` that has the join string, or - for stdin", option.SetText(file))
}

func withJoinAdvice(err error) error {
	if errors.Is(err, runtime.ErrNoJoin) {
		return fmt.Errorf("%w: put what 'reeve worker add NAME' prints on the daemon's machine in $%s, or in a file for --join-file", err, joinVariable)
	}
	return err
}

// readJoin gives "" if there is none, and keeps it from every child of this process.
func readJoin(file string) (string, error) {
	join := os.Getenv(joinVariable)
	if err := os.Unsetenv(joinVariable); err != nil || file == "" {
		return join, err
	}
	if strings.Contains(file, "://") { // the failure to open it would quote it
		return "", exit.Usagef("--join-file takes the name of a file, and not the join string itself: put that in a file, or in $%s", joinVariable)
	}
	from := os.Stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return "", err
		}
		defer opened.Close()
		from = opened
	}
	text, err := io.ReadAll(io.LimitReader(from, maxJoinFile))
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = errors.New("the file for --join-file is empty")
	}
	return string(text), err
}

// endingAgentsOnCtrlC tells a person who wants all to stop from a service manager, whose stop is half of a restart.
func endingAgentsOnCtrlC(ctx context.Context) context.Context {
	ending, end := context.WithCancelCause(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), exit.ErrCtrlC) {
			end(runtime.ErrEndAgents)
		}
		end(nil)
	})
	return ending
}
