package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/health"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/listing"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// cli is what every command shares.
type cli struct {
	out, err     *term.Console
	cleanup      context.Context // bounds the tidying up after an interrupt
	dataDir      string
	json         bool
	parsed       bool
	isDeliberate bool              // the command has that mark
	daemon       *client.Client    // once connected
	names        map[string]string // of the threads that the command was given by name, by id
	servesDaemon bool              // which then ends with the command
	summary      exit.Summary
}

func (c *cli) listing() *listing.Printer { return listing.New(c.daemon, c.out, c.err) }

func (c *cli) health() *health.Printer { return health.New(c.out, c.err) }

type action func(ctx context.Context, args []string) error

// online completes a command that needs the daemon. Its Use says which arguments it takes.
func (c *cli) online(cmd *cobra.Command, do action) *cobra.Command {
	return offline(cmd, func(ctx context.Context, args []string) error {
		if err := c.connect(); err != nil {
			return err
		}
		return do(ctx, args)
	})
}

// onRecord completes a command whose first argument, if given, is the start of
// an id of one of these kinds. The action gets the whole id in its place.
func (c *cli) onRecord(cmd *cobra.Command, kinds []record.Kind, do action) *cobra.Command {
	cmd.ValidArgsFunction = c.completeIDs(kinds)
	return c.online(cmd, c.resolving(kinds, do))
}

// onFiles is onRecord for a command about an agent's files. Those outlast the daemon that run serves, so it serves one too if it must.
func (c *cli) onFiles(cmd *cobra.Command, kinds []record.Kind, do action) *cobra.Command {
	cmd.ValidArgsFunction = c.completeChanged(kinds)
	return offline(cmd, func(ctx context.Context, args []string) error {
		return c.withAnyDaemon(ctx, func() error { return c.resolving(kinds, do)(ctx, args) })
	})
}

func (c *cli) resolving(kinds []record.Kind, do action) action {
	return func(ctx context.Context, args []string) (err error) {
		if len(args) > 0 {
			args[0], err = c.resolve(ctx, kinds, args[0])
			if err != nil {
				return err
			}
			c.summary.About(args[0])
		}
		return do(ctx, args)
	}
}

var (
	aRun         = []record.Kind{record.KindRun}
	aThreadOrRun = []record.Kind{record.KindThread, record.KindRun}
	aThread      = []record.Kind{record.KindThread}
	aRequest     = []record.Kind{record.KindRequest}
)

func offline(cmd *cobra.Command, do action) *cobra.Command {
	names := strings.Fields(cmd.Use)[1:]
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names) && !strings.HasSuffix(cmd.Use, "..."):
			return exit.Usagef("unexpected argument %q; text that has spaces or a * needs quotes", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return exit.Usagef("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		}
		return nil
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return do(cmd.Context(), args) }
	return cmd
}

// report prints a value as JSON if that was asked for, and otherwise lets show describe it.
func (c *cli) report(value any, show func()) error {
	if !c.json {
		show()
		return nil
	}
	return c.printJSON(value, "  ")
}

func (c *cli) printJSON(value any, indent string) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	c.err.StopSpinning()
	c.out.Print(term.JSON(encoded.String()))
	return nil
}

// complain says what has gone wrong.
func (c *cli) complain(message string) {
	c.err.Linef("%s %s", c.err.Paint(term.Red, "reeve:"), term.Prose(message))
}

func (c *cli) hint(text string) { c.err.Hint(text) }
