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
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

// stderrLines is how many of a provider's last lines are shown. The JSON has more.
const stderrLines = 15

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
		config, err := c.daemonConfig(configFile)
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
			c.showDiagnoses(diagnoses)
			c.showEnforcement(diagnoses[0].Enforcement) // there is always the demo, or the one that was named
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

func (c *cli) showDiagnoses(diagnoses []runtime.Diagnosis) {
	var rows [][]term.Cell
	for _, d := range diagnoses {
		rows = append(rows, diagnosisRow(d))
	}
	c.out.Table([]string{"PROVIDER", "VERSION", "TESTED", "STATUS"}, rows)

	for _, d := range diagnoses {
		if !d.OK {
			c.explainDiagnosis(d)
		}
	}
	switch {
	case slices.ContainsFunc(diagnoses, func(d runtime.Diagnosis) bool { return d.Available && d.OK && d.Name != demoProvider }):
		c.hint("\nReady means that it completed a handshake. No prompt was sent, so a wrong key, a model that\n" +
			"you lack, or a login that has expired or was never made may show only in the first run.")
	case slices.ContainsFunc(diagnoses, func(d runtime.Diagnosis) bool { return !d.Available && d.OK }):
		c.hint("\nThe demo is a script. For real work you need one of the others: 'reeve doctor PROVIDER' says how to install it.")
	}
}

func diagnosisRow(d runtime.Diagnosis) []term.Cell {
	status := term.Cell{Text: strings.ReplaceAll(d.Status, "_", " "), Style: term.Green}
	version := term.Cell{Text: cmp.Or(d.Version, "-")}
	switch {
	case !d.OK:
		status.Style = term.Red
	case !d.Available:
		status.Style = term.Dim
	case d.TestedVersion != "" && d.Version != d.TestedVersion:
		status.Text += ", at a version that is not tested"
		version.Style = term.Yellow
	case !d.AsksVerified:
		status.Text += ", but make sure that it asks before it acts"
	}
	if d.Default {
		status.Text += " (the default)"
	}
	return []term.Cell{{Text: d.Name}, version, {Text: cmp.Or(d.TestedVersion, "-")}, status}
}

func (c *cli) explainDiagnosis(d runtime.Diagnosis) {
	c.out.Linef("\n%s", c.out.Paint(term.Bold, term.Line(d.Name)))
	c.out.Block("  ", term.Red, term.Line(d.Problem))
	if lines := strings.Split(d.Stderr, "\n"); d.Stderr != "" {
		c.out.Block("  ", term.Plain, "The end of its stderr:")
		c.out.Quote(term.Dim, term.Exact(strings.Join(lines[max(0, len(lines)-stderrLines):], "\n")))
	}
	for _, advice := range d.Advice {
		c.out.Block("  ", term.Plain, term.Line(advice))
	}
}

func (c *cli) showEnforcement(e runtime.Enforcement) {
	guards := []struct {
		runtime.Guard
		name, with, without string
	}{
		{e.NoWrites, "read-only", "the kernel forbids writing", "only what the agent asks about is denied"},
		{e.Sandbox, "auto", "it runs in a sandbox", "the mode is refused"},
		{e.Limits, "session limits", "memory and processes can be capped", "they cannot be set"},
	}
	var rows [][]term.Cell
	for _, g := range guards {
		status := term.Cell{Text: "enforced: " + g.with, Style: term.Green}
		if !g.Enforced {
			status = term.Cell{Text: "not enforced: " + g.without, Style: term.Yellow}
		}
		rows = append(rows, []term.Cell{{Text: g.name}, status})
	}
	c.out.Linef("")
	c.out.Table([]string{"GUARD", "ON THIS MACHINE"}, rows)
	for _, g := range guards {
		if !g.Enforced {
			c.out.Linef("\n%s", c.out.Paint(term.Bold, g.name))
			c.out.Block("  ", term.Plain, term.Line(g.Problem))
		}
	}
}
