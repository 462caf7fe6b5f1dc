package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

var (
	errNoProposal = errors.New("no rule is proposed for this request, so it cannot be allowed always: " +
		"approve it without --always, or write a rule with 'reeve rules add'")
	errNotConfirmed = errors.New("no rule was added, and the request was not answered")
)

func (c *cli) approveCommand() *cobra.Command {
	var session, always bool
	cmd := c.onRecords(&cobra.Command{
		Use:   "approve REQUEST...",
		Short: "Allow what requests ask",
		Long: `Allow what each request asks. 'reeve show' says beforehand what --session would cover, and which
rules --always would add. --always prints those rules first, and on a terminal asks you to confirm.` + severalHelp,
		Example: "  reeve approve req_4kq req_9fe\n  reeve approve 4kq --session\n  reeve approve 4kq --always",
	}, aRequest, func(ctx context.Context, ids []string) error {
		if session && always {
			return exit.Usagef("give --session or --always, not both")
		}
		return c.forEach(ctx, ids, func(id string) (result, error) { return c.approve(ctx, id, session, always) })
	})
	cmd.Flags().BoolVar(&session, "session", false, "allow the same again without asking, until the session closes")
	cmd.Flags().BoolVar(&always, "always", false, "also add the rules that are proposed, which allow the like for good")
	return cmd
}

func (c *cli) approve(ctx context.Context, id string, session, always bool) (result, error) {
	r, err := lookup.Request(ctx, c.daemon, id)
	verdict := record.Verdict{Decision: record.Allow}
	switch {
	case err != nil:
	case r.IsClosed(): // the daemon's refusal says how it closed
	case len(card.Fields(r)) > 0:
		err = fmt.Errorf("this request asks for an answer, not an approval: use %s", card.HowToAnswer(r))
	case always:
		err = c.proposeRules(ctx, r)
		verdict.Always = true
	case session:
		card.ShowCovers(c.besideRecords(), r)
		verdict.Decision = record.AllowSession
	}
	if err != nil {
		return result{}, err
	}
	return c.answer(ctx, id, verdict)
}

// proposeRules shows those that a request would add, and refuses unless they can be added and are wanted.
func (c *cli) proposeRules(ctx context.Context, r record.Request) error {
	if len(r.Proposed) == 0 {
		return errNoProposal
	}
	switch token, err := c.daemon.OwnToken(ctx); {
	case err != nil:
		return err
	case !token.Scope.Includes(record.ScopeAdmin):
		return record.Forbidden.Errorf("the token %s has the scope %s, and adding a rule needs admin", token.Name, token.Scope)
	case term.HasPerson():
		card.ShowProposal(c.err, r)
		return c.confirm(ctx, "Allow always?", errNotConfirmed)
	}
	card.ShowProposal(c.besideRecords(), r)
	return nil
}

// besideRecords is where a command's own words go, so that they are never mixed with JSON.
func (c *cli) besideRecords() *term.Console {
	if c.json {
		return c.err
	}
	return c.out
}

// confirm takes anything but a yes for a no.
func (c *cli) confirm(ctx context.Context, question string, no error) error {
	keyboard := term.NewKeyboard(os.Stdin)
	keyboard.Expect()
	c.err.Print("  " + c.err.Paint(term.Bold, question) + " " + c.err.Paint(term.Dim, "[y]es, [n]o") + " › ")
	select {
	case <-ctx.Done():
		return exit.ErrInterrupted
	case typed := <-keyboard.Lines():
		if typed.Ended {
			return no
		}
		c.err.LineEntered()
		if word := strings.ToLower(typed.Line); word != "y" && word != "yes" {
			return no
		}
		return nil
	}
}
