package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func (c *cli) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Make, list and revoke the tokens of scripts and browsers",
		Example: "  reeve token create phone --scope answer\n  reeve token ls\n  reeve token revoke phone",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return exit.Usagef("say create, ls or revoke") },
	}
	cmd.AddCommand(c.createTokenCommand(), c.listTokensCommand(), c.revokeTokenCommand())
	return cmd
}

func (c *cli) createTokenCommand() *cobra.Command {
	var scope string
	cmd := c.online(&cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it once",
		Long: `Make a token, and print it. Only its hash is kept, so it cannot be shown again.

  read    looks at every thread
  answer  also answers requests and stops work, but starts none
  admin   does everything, which includes running any command as you`,
		Example: "  REEVE_TOKEN=$(reeve token create monitor --scope read)",
	}, func(ctx context.Context, args []string) error {
		if !slices.Contains(record.Scopes(), record.Scope(scope)) {
			return exit.Usagef("give --scope read, answer or admin")
		}
		token, err := c.daemon.CreateToken(ctx, record.CreateToken{Name: args[0], Scope: record.Scope(scope)})
		if err != nil {
			return err
		}
		return c.report(token, func() {
			c.out.Linef("%s", term.Line(token.Secret))
			c.hint("Keep it now: it cannot be shown again.")
		})
	})
	cmd.Flags().StringVar(&scope, "scope", "", "what it may do: read, answer or admin")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"read", "answer", "admin"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) listTokensCommand() *cobra.Command {
	return c.online(&cobra.Command{Use: "ls", Short: "List the tokens", Example: "  reeve token ls"}, func(ctx context.Context, _ []string) error {
		tokens, err := c.daemon.Tokens(ctx)
		if err != nil {
			return err
		}
		return c.report(tokens, func() {
			var rows [][]term.Cell
			for _, token := range tokens {
				age := ""
				if !token.CreatedAt.IsZero() {
					age = phrase.Span(time.Since(token.CreatedAt))
				}
				rows = append(rows, []term.Cell{{Text: term.Line(token.Name)}, {Text: term.Line(string(token.Scope))}, {Text: age}})
			}
			c.out.Table([]string{"NAME", "SCOPE", "AGE"}, rows)
		})
	})
}

func (c *cli) revokeTokenCommand() *cobra.Command {
	return c.online(&cobra.Command{
		Use:     "revoke NAME",
		Short:   "Make a token useless, and end its streams",
		Long:    "Make a token useless, and end its streams. For " + record.FileToken + ", the data directory's token file gets a new one.",
		Example: "  reeve token revoke browser-k3x9qa",
	}, func(ctx context.Context, args []string) error {
		if err := c.daemon.RevokeToken(ctx, args[0]); err != nil {
			return err
		}
		return c.report(map[string]string{"revoked": args[0]}, func() { c.out.Linef("%s is revoked", term.Line(args[0])) })
	})
}
