package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
)

// This file is for commands that do one thing to each of several records.

const severalHelp = `

If any of several cannot be found, nothing is done. One that is refused does not keep the rest
from being done, and the command then exits 1. With --json, several give a list.`

// result is what became of one record: a value for --json, and a way to say it otherwise.
type result struct {
	value any
	show  func()
}

// refusal stands in a list of results for one that there is not.
type refusal struct {
	ID      string          `json:"id"`
	Problem *record.Problem `json:"problem"`
}

// onRecords is onRecord for a command of which every argument is an id. It resolves all first, so that a slip does nothing.
func (c *cli) onRecords(cmd *cobra.Command, kinds []record.Kind, do action) *cobra.Command {
	cmd.ValidArgsFunction = c.completeMoreIDs(kinds)
	return c.online(cmd, func(ctx context.Context, args []string) error {
		ids := make([]string, len(args))
		for i, start := range args {
			id, err := c.resolve(ctx, kinds, start)
			if _, isRefusal := errors.AsType[*record.Problem](err); isRefusal && len(args) > 1 {
				return fmt.Errorf("%w\nNothing was done to any of them", err)
			} else if err != nil {
				return err
			}
			ids[i] = id
		}
		return do(ctx, ids)
	})
}

func (c *cli) reportResult(done result, err error) error {
	if err != nil {
		return err
	}
	return c.report(done.value, done.show)
}

// forEach goes on past a refusal, and says what became of each. One that is given twice is done once.
func (c *cli) forEach(ctx context.Context, ids []string, do func(id string) (result, error)) error {
	if len(ids) == 1 {
		return c.reportResult(do(ids[0]))
	}
	values := []any{}
	failures := 0
	isDone := map[string]bool{}
	for _, id := range ids {
		if isDone[id] || ctx.Err() != nil {
			continue
		}
		isDone[id] = true
		done, err := do(id)
		if err != nil {
			failures++
			done.value = refusal{ID: id, Problem: exit.ProblemOf(err)}
			c.complain(c.asGiven(id) + ": " + err.Error())
		} else if !c.json {
			done.show()
		}
		values = append(values, done.value)
	}
	switch err := c.report(values, func() {}); {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return exit.ErrInterrupted
	case failures > 0:
		return fmt.Errorf("%d of %d failed", failures, len(values))
	}
	return nil
}
