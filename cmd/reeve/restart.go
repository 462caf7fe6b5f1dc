package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// restartPatience allows for a store that has to be converted.
const restartPatience = 5 * time.Minute

func (c *cli) restartCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:   "restart",
		Short: "Load a new binary or configuration, and cut no turn",
		Long: `Replace the daemon with the program that is now at its path, with its configuration read again, and
return once that is ready. Agents work on meanwhile, and their requests stay open. A program or a
configuration that is bad is refused, and the daemon goes on as it was.

The new daemon has the old one's address, arguments and environment.`,
		Example: "  go install ./cmd/reeve && reeve restart",
	}, func(ctx context.Context, _ []string) error {
		if err := c.reachDaemon(ctx); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, restartPatience)
		defer cancel()
		daemon, err := c.daemon.Restart(ctx)
		if errors.Is(err, client.ErrNoDaemon) {
			return fmt.Errorf("the new daemon did not start, and its log says why. Agents wait a while for another, and %w", err)
		} else if err != nil {
			return err
		}
		return c.report(daemon, func() {
			c.out.Linef("restarted: reeve %s at %s, with %s", term.Line(daemon.Version), term.Line(daemon.URL), phrase.Plural(daemon.Live.Sessions, "session"))
		})
	})
}
