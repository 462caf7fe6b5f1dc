package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the running daemon's store to a file",
		Long: `Copy the running daemon's store to a new file, without pausing it. To restore, shut the
daemon down and put the file in the data directory as reeve.db. What was queued is then held.`,
		Example:           "  reeve backup reeve-$(date +%F).db",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	return c.online(cmd, func(ctx context.Context, args []string) error {
		// The file might be the store itself, or the last good backup.
		if _, err := os.Lstat(args[0]); err == nil {
			return fmt.Errorf("%s already exists: name a new file", args[0])
		}
		size, err := c.backUp(ctx, args[0])
		if err != nil {
			return fmt.Errorf("no backup was made: %w", err)
		}
		return c.report(map[string]any{"file": args[0], "bytes": size}, func() { c.out.Linef("copied %s to %s", phrase.Bytes(size), term.Line(args[0])) })
	})
}

// backUp gives the file its name only once it is whole.
func (c *cli) backUp(ctx context.Context, path string) (int64, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), ".reeve-backup-")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // without the draft's name, which nobody has asked for
	}
	if err != nil {
		return 0, fmt.Errorf("cannot write in %q: %w", filepath.Dir(path), err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	backup, err := c.daemon.Backup(ctx)
	if err != nil {
		return 0, err
	}
	defer backup.Close()
	size, err := io.Copy(draft, backup)
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return 0, err
	}
	return size, os.Rename(draft.Name(), path)
}

func (c *cli) checkCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:               "check [FILE]",
		Short:             "Verify a stopped daemon's store, or a backup",
		Long:              "Verify a stopped daemon's store, or a backup: its pages, its checksums, and that nothing\nin it has outlived its owner. It changes nothing.",
		Example:           "  reeve check\n  reeve check reeve-2030-01-31.db",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}, func(_ context.Context, args []string) error {
		if len(args) == 0 {
			store, err := c.launcher().Store()
			if err != nil {
				return err
			}
			args = []string{store}
		}
		records, err := runtime.Check(args[0])
		if err != nil {
			return err
		}
		return c.report(map[string]any{"file": args[0], "records": records}, func() { c.out.Linef("%s is sound: %d records", term.Line(args[0]), records) })
	})
}
