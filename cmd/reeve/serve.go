package main

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/launcher"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) serveCommand() *cobra.Command {
	var (
		listen string
		flags  daemonFlags
	)
	cmd := offline(&cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: `Run the daemon until it is interrupted. Stopping it ends all live work and every
agent's processes; queued runs and all history are there when it starts again. A second
signal kills those processes without waiting for them to exit.

If it dies instead, agents work on for limits.detach_grace, and the next daemon adopts them.
It outlasts its terminal.`,
		Example: "  reeve serve\n  reeve serve --data ./state --listen 127.0.0.1:0",
	}, func(ctx context.Context, _ []string) error {
		config, err := c.launcher().Config(flags.configFile)
		if err != nil {
			return err
		}
		logger := c.logger(launcher.BoundLog(os.Stderr, config.DataDir), flags.level)
		config.Listen = listen
		config.Logger = logger
		config.Restartable = true
		config.Limits.DetachGrace = cmp.Or(config.Limits.DetachGrace, new(runtime.ServeDetachGrace))
		system.OutlastTerminal()
		daemon, err := runtime.Open(ctx, config)
		if err != nil {
			return err
		}
		logger.Info("serving", "url", daemon.URL(), "data", config.DataDir)
		select {
		case <-ctx.Done():
			logger.Info("shutting down")
		case <-daemon.Done():
		}
		if err := c.launcher().Close(daemon); err != nil {
			logger.Error("stopped", "error", err)
			return exit.ErrShown
		}
		return nil
	})
	cmd.Flags().StringVar(&listen, "listen", launcher.DefaultAddress, "the `address` to serve on; port 0 picks a free one")
	flags.define(cmd)
	return cmd
}

// daemonFlags are those of a daemon and of a worker.
type daemonFlags struct {
	configFile string
	level      slog.Level
}

func (f *daemonFlags) define(cmd *cobra.Command) {
	cmd.Flags().TextVar(&f.level, "log-level", slog.LevelInfo, "the least `level` that is logged: debug, info, warn or error")
	cmd.Flags().StringVar(&f.configFile, "config", "", "the configuration `file` (default config.toml in the data directory)")
}

func (c *cli) logger(to io.Writer, level slog.Level) *slog.Logger {
	if c.json {
		return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: level}))
}
