package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/card"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) answerCommand() *cobra.Command {
	var settings []string
	cmd := c.onRecord(&cobra.Command{
		Use:     "answer REQUEST [TEXT]",
		Short:   "Answer a question or fill in a form",
		Example: "  reeve answer req_4kq \"The second one\"\n  reeve answer req_4kq --set colour=red --set size=3",
	}, aRequest, func(ctx context.Context, args []string) error {
		r, err := lookup.Request(ctx, c.daemon, args[0])
		if err != nil {
			return err
		}
		fields := card.Fields(r)
		values := map[string][]string{}
		switch {
		case len(fields) == 0 || len(args) > 1 && len(fields) > 1:
			return fmt.Errorf("this request does not ask for one answer: use %s", card.HowToAnswer(r))
		case len(args) > 1:
			values[fields[0].ID] = args[1:]
		case len(settings) == 0:
			return exit.Usagef("give the answer as TEXT, or with --set")
		}
		for _, setting := range settings {
			id, value, found := strings.Cut(setting, "=")
			if !found {
				return exit.Usagef("--set takes ID=VALUE, not %q", setting)
			}
			values[id] = append(values[id], value)
		}
		verdict, err := card.Fill(r, values)
		if err != nil {
			return err
		}
		return c.reportResult(c.answer(ctx, r.ID, verdict))
	})
	cmd.Flags().StringArrayVar(&settings, "set", nil, "one `ID=VALUE`; repeat it for more questions, or for more choices")
	return cmd
}

func (c *cli) denyCommand() *cobra.Command {
	verdict := record.Verdict{Decision: record.Deny}
	cmd := c.onRecords(&cobra.Command{
		Use:     "deny REQUEST...",
		Short:   "Refuse what requests ask; their runs go on",
		Long:    "Refuse what each request asks. Its run goes on." + severalHelp,
		Example: "  reeve deny req_4kq req_9fe\n  reeve deny req_4kq --message \"Use the staging database\"",
	}, aRequest, func(ctx context.Context, ids []string) error {
		return c.forEach(ctx, ids, func(id string) (result, error) { return c.answer(ctx, id, verdict) })
	})
	cmd.Flags().StringVarP(&verdict.Message, "message", "m", "", "a note for the agent; the command says so if its provider takes none")
	return cmd
}

func (c *cli) answer(ctx context.Context, id string, verdict record.Verdict) (result, error) {
	r, err := c.daemon.Answer(ctx, id, verdict)
	if err != nil {
		return result{}, err
	}
	if r.NoteUnsent {
		c.err.Linef("%s takes no note with this answer. To tell it, use: reeve send %s …", term.Line(r.Provider), r.Thread)
	}
	line := term.Fit(r.ID+" "+term.Line(delay.AnswerWords(ctx, c.daemon, r))+" · "+term.Line(wording.Summary(r)), c.out.Width())
	return result{r, func() { c.out.Linef("%s", line) }}, nil
}
