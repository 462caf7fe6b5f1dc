package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) trustCommand() *cobra.Command {
	var show, undo bool
	cmd := offline(&cobra.Command{
		Use:   "trust [DIR]",
		Short: "Let agents load a project's own hooks, servers and allow rules",
		Long: `Let agents load a project's own hooks, MCP servers, plugins and allow rules, as they are now,
and print them. It holds for the repository's worktrees too, until any of them changes.
Otherwise a thread in ask, edits or auto mode asks first. They never load in read-only.`,
		Example:           "  reeve trust --show\n  reeve trust ~/src/app\n  reeve trust ~/src/app --undo",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}, func(ctx context.Context, args []string) error {
		if show && undo {
			return exit.Usagef("give --show or --undo, not both")
		}
		dir, err := filepath.Abs(append(args, ".")[0])
		if err != nil {
			return err
		}
		return c.withAnyDaemon(ctx, func() error {
			switch {
			case undo:
				return c.forgetTrust(ctx, dir)
			case show:
				return c.showProjects(c.daemon.Projects(ctx, dir))
			}
			return c.showProjects(c.daemon.Trust(ctx, dir))
		})
	})
	cmd.Flags().BoolVar(&show, "show", false, "only print them, and what has been decided")
	cmd.Flags().BoolVar(&undo, "undo", false, "forget what has been decided, so that it is asked again")
	return cmd
}

func (c *cli) forgetTrust(ctx context.Context, dir string) error {
	if err := c.daemon.ForgetTrust(ctx, dir); err != nil {
		return err
	}
	return c.report(map[string]string{"forgotten": dir}, func() { c.out.Linef("%s will be asked about again", term.Line(phrase.Path(dir))) })
}

var trustWords = map[record.Decision]string{record.Allow: "trusted", record.Deny: "denied", "": "not yet decided"}

func (c *cli) showProjects(projects []record.Project, err error) error {
	if err != nil {
		return err
	}
	return c.report(projects, func() {
		if len(projects) == 0 {
			c.hint("The project has no programs or allow rules of its own, so there is nothing to trust yet.")
		}
		for _, project := range projects {
			c.out.Linef("%s", c.out.Paint(term.Bold, term.Line(project.Provider+": "+trustWords[project.Decision]+" in "+phrase.Path(project.Directory))))
			card.QuotePrograms("", project.Programs, func(style term.Style, text string) { c.out.Quote(style, term.Exact(text)) })
		}
	})
}
