package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
)

func (c *cli) gcCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:   "gc",
		Short: "Compact the store, so that deleted text leaves the disk",
		Long: `Rewrite the store without its free space and the text of deleted threads. First it deletes the
archived threads that are past limits.history_retention, if that is set. The daemon does both
by itself too, but not always at once.

Agents work on meanwhile, and an interrupt loses nothing. The disk needs room for a second
copy of the store. If no daemon is running, this command serves one for as long as it lasts.`,
		Example: "  reeve rm login && reeve gc\n  reeve gc --json",
	}, func(ctx context.Context, _ []string) error {
		// A daemon on a mistyped directory would make an empty store, and report it compacted while the real one keeps its text.
		if !c.launcher().IsRemote() {
			if _, err := c.launcher().Store(); err != nil {
				return err
			}
		}
		var done record.Collected
		err := c.withAnyDaemon(ctx, func() (err error) {
			c.err.Spin("Compacting the store")
			defer c.err.StopSpinning()
			done, err = c.daemon.GC(ctx)
			return err
		})
		if err != nil {
			return err
		}
		return c.report(done, func() {
			if done.Expired > 0 {
				c.out.Linef("deleted %s past history_retention", phrase.Plural(done.Expired, "archived thread"))
			}
			c.out.Linef("compacted the store from %s to %s", phrase.Bytes(done.BytesBefore), phrase.Bytes(done.BytesAfter))
		})
	})
}
