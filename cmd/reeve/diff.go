package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// difference is what diff prints: the files, or the patch.
type difference struct {
	files []record.FileChange
	patch string
	note  string
}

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
		var d difference
		err = c.withAnyDaemon(ctx, func() error {
			id, err := c.resolve(ctx, aThreadOrRun, args[0])
			if err == nil {
				d, err = c.readDifference(ctx, id, paths, stat || c.json)
			}
			return err
		})
		if err != nil {
			return err
		}
		defer c.hint(d.note)
		if d.patch != "" {
			return c.printPatch(d.patch)
		}
		return c.report(d.files, func() { c.printStat(d.files) })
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

func (c *cli) readDifference(ctx context.Context, id string, paths []string, filesOnly bool) (d difference, err error) {
	if filesOnly || len(paths) > 0 {
		d.files, err = c.daemon.Changes(ctx, id)
		if err != nil {
			return d, err
		}
		d.files, paths = narrow(d.files, paths)
	}
	if !filesOnly {
		d.files = nil
		d.patch, err = c.readPatch(ctx, id, paths)
		if err != nil {
			return d, err
		}
	}
	r, err := c.daemon.Get(ctx, id)
	if err != nil {
		return d, err
	}
	d.note = noteOnDiff(r, paths, d.patch == "" && len(d.files) == 0)
	return d, nil
}

// narrow keeps the files at some paths. To those it adds the other name of each rename, without which a patch has only half of it.
func narrow(all []record.FileChange, paths []string) (files []record.FileChange, widened []string) {
	if len(paths) == 0 {
		return all, nil
	}
	isWanted := func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(name+"/", path+"/") })
	}
	files = []record.FileChange{}
	widened = slices.Clone(paths)
	for _, file := range all {
		if !isWanted(file.Path) && !isWanted(file.OldPath) {
			continue
		}
		files = append(files, file)
		for _, name := range []string{file.Path, file.OldPath} {
			if name != "" && !isWanted(name) {
				widened = append(widened, name)
			}
		}
	}
	return files, widened
}

func (c *cli) readPatch(ctx context.Context, id string, paths []string) (string, error) {
	body, err := c.daemon.Diff(ctx, id, paths...)
	if err != nil {
		return "", err
	}
	defer body.Close()
	var patch strings.Builder
	_, err = io.Copy(&patch, body)
	return patch.String(), err
}

func noteOnDiff(r record.Record, paths []string, isEmpty bool) string {
	thread, _ := r.(record.Thread)
	run, _ := r.(record.Run)
	switch {
	case !isEmpty && thread.Worktree.Removed:
		return "Its worktree has been pruned. This is what its runs changed."
	case !isEmpty && thread.Worktree.Path == "":
		return wording.Sharing(thread.Changes) + wording.Sharing(run.Changes)
	case !isEmpty:
		return ""
	case len(paths) > 0:
		return "Nothing has changed there. A path is from the top of the checkout."
	case thread.Worktree.Merged != "":
		return "Nothing has changed since it was merged " + wording.LastMerge(thread.Worktree) + "."
	}
	return "Nothing has changed."
}

func (c *cli) printPatch(patch string) error {
	if !term.IsTerminal(os.Stdout) {
		_, err := os.Stdout.WriteString(patch)
		return err
	}
	showPatch(c.out, patch)
	return nil
}

// showPatch is for a person: it spells out what is invisible, and leaves out the bytes of binary files.
func showPatch(console *term.Console, patch string) {
	const (
		inHeader = iota
		inHunk
		inBinary
	)
	part := inHeader
	for line := range strings.Lines(patch) {
		style := diffStyles[line[0]]
		// Every line of a file's own has a mark before it, and so cannot be taken for one of these.
		switch {
		case strings.HasPrefix(line, "diff --git "):
			part = inHeader
		case part == inBinary:
			continue
		case line == "GIT binary patch\n":
			part = inBinary
			line = "It is binary, and only a pipe gets its bytes."
			style = term.Dim
		case line[0] == '@':
			part = inHunk
		}
		if part == inHeader {
			style = term.Bold
		}
		console.Linef("%s", console.Paint(style, term.Exact(strings.TrimSuffix(line, "\n"))))
	}
}

var fileStyles = map[string]term.Style{"added": term.Green, "deleted": term.Red, "renamed": term.Cyan}

// printStat makes no table, which would shorten a long name.
func (c *cli) printStat(files []record.FileChange) {
	width := 0
	for _, file := range files {
		width = max(width, len(lineCounts(file)))
	}
	for _, file := range files {
		name := file.Path
		if file.OldPath != "" {
			name = file.OldPath + " → " + name
		}
		if file.OldMode != "" && file.NewMode != "" && file.OldMode != file.NewMode {
			name += " (mode " + file.OldMode + " → " + file.NewMode + ")"
		}
		status := c.out.Paint(fileStyles[file.Status], fmt.Sprintf("%-*s", len("modified"), file.Status))
		c.out.Linef("%s  %-*s  %s", status, width, lineCounts(file), term.ExactLine(name))
	}
	c.out.Block("", term.Bold, wording.Changes(record.SumOf(files)))
}

func lineCounts(file record.FileChange) string {
	if file.Binary {
		return "binary"
	}
	return fmt.Sprintf("+%d -%d", file.Added, file.Removed)
}
