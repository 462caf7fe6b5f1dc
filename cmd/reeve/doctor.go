package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/health"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) doctorCommand() *cobra.Command {
	var configFile string
	cmd := offline(&cobra.Command{
		Use:   "doctor [PROVIDER]",
		Short: "Check that the coding agents start, and what is enforced here",
		Long: `Start each installed provider as Reeve would, in a temporary directory, and say what to
do about those that fail. Say too whether this machine can enforce read-only mode, auto mode
and a session's limits. It needs no daemon, and sends no prompt. On a worker, it tries its
daemon's address too.

The exit status is 1 if an installed provider fails; if one is missing that you named, configured
or made the default; or if one's configured mode is auto, and there can be no sandbox.`,
		Example: "  reeve doctor\n  reeve doctor codex",
	}, func(ctx context.Context, args []string) error {
		config, err := c.launcher().Config(configFile)
		if err != nil {
			return err
		}
		c.err.Spin("Starting the providers")
		diagnoses, err := runtime.Diagnose(ctx, config, strings.Join(args, ""))
		c.err.StopSpinning()
		if err != nil {
			return fmt.Errorf("%w\nThe configuration file is %s", err, cmp.Or(configFile, filepath.Join(config.DataDir, "config.toml")))
		}
		if err := c.report(diagnoses, func() {
			c.health().Providers(diagnoses)
			c.health().Enforcement(diagnoses[0].Enforcement) // there is always the demo, or the one that was named
		}); err != nil {
			return err
		}
		c.diagnoseOwnWorker(ctx, config)
		if slices.ContainsFunc(diagnoses, func(d runtime.Diagnosis) bool { return !d.OK }) {
			return exit.ErrShown
		}
		return nil
	})
	cmd.Flags().StringVar(&configFile, "config", "", "the configuration `file` (default config.toml in the data directory)")
	return cmd
}

// diagnoseOwnWorker has no part in doctor's exit status, since a machine remembers a daemon that it has long left.
func (c *cli) diagnoseOwnWorker(ctx context.Context, config runtime.Config) {
	w := c.ownWorker()
	if w == nil {
		return
	}
	out := c.besideRecords()
	out.Linef("")
	out.Block("", term.Bold, term.Line(health.OwnWorkerWords(w)))
	if offer := phrase.Dotted(phrase.Labelled("labels:", phrase.List(config.Worker.Labels)), phrase.Labelled("widest mode:", string(config.Worker.MaxMode))); offer != "" {
		out.Block("  ", term.Plain, term.Line(offer))
	}
	switch err := runtime.ReachDaemon(ctx, config.DataDir); {
	case err != nil:
		out.Block("  ", term.Red, term.Line("The daemon cannot be reached: "+err.Error()))
		out.Block("  ", term.Plain, "See that it runs, and that no firewall is in the way. If it has another address or key, remove this worker and add it again.")
	case w.Connected:
		out.Block("  ", term.Green, "It is connected.")
	case w.Running:
		out.Block("  ", term.Yellow, "The daemon is there, but has not let it in: 'reeve worker ls' on that machine says why.")
	default:
		out.Block("  ", term.Yellow, "The daemon is there, and the worker is not running: 'reeve worker run' starts it.")
	}
}
