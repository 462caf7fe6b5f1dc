package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/patch"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) diffCommand() *cobra.Command {
	var stat bool
	cmd := offline(&cobra.Command{
		Use:   "diff THREAD|RUN [PATH]...",
		Short: "Show what a thread or a run has changed",
		Long: `Show what a run has changed; a worktree's work that is not merged; or what a thread's runs
have changed in its directory. One that is running shows its work so far. A path is a file
or a folder, from the top of the checkout.

In a pipe it prints the exact patch, as 'git apply' takes it. With --json it lists the files.`,
		Example:           "  reeve diff thr_7x\n  reeve diff run_2m --stat\n  reeve diff thr_7x docs | git apply",
		ValidArgsFunction: c.completeChanged(aThreadOrRun),
	}, func(ctx context.Context, args []string) error {
		paths, err := cleanPaths(args[1:])
		if err != nil {
			return err
		}
		// It is all read first, so that a daemon of this command's own is not at the mercy of a pager.
		var d patch.Difference
		err = c.withAnyDaemon(ctx, func() error {
			id, err := c.resolve(ctx, aThreadOrRun, args[0])
			if err == nil {
				d, err = patch.Read(ctx, c.daemon, id, paths, stat || c.json)
			}
			return err
		})
		if err != nil {
			return err
		}
		defer c.hint(d.Note)
		if d.Patch != "" {
			return c.printPatch(d.Patch)
		}
		return c.report(d.Files, func() { patch.ShowFiles(c.out, d.Files) })
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files, and count their lines")
	return cmd
}

func cleanPaths(given []string) (paths []string, _ error) {
	for _, path := range given {
		if !filepath.IsLocal(path) {
			return nil, exit.Usagef("%q is not a path within the checkout: give it from the top, as --stat lists it", path)
		}
		paths = append(paths, filepath.ToSlash(filepath.Clean(path)))
	}
	if slices.Contains(paths, ".") {
		return nil, nil
	}
	return paths, nil
}

func (c *cli) printPatch(text string) error {
	if !term.IsTerminal(os.Stdout) {
		_, err := os.Stdout.WriteString(text)
		return err
	}
	patch.Show(c.out, text)
	return nil
}
