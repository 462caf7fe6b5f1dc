package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file is run with several providers: one prompt to each, and their outcomes side by side.

// maxCompared is how many providers one run takes.
const maxCompared = 8

const compareHelp = `

With several --provider and a worktree, each gets the prompt in a worktree of its own, from the
same commit, and their outcomes are printed side by side. It exits 1 unless all completed.`

func checkComparable(providers []string, create record.CreateThread) error {
	switch {
	case len(providers) < 2:
		return nil
	case !placement.HasWorktree(create.Isolation, create.Branching):
		return exit.Usagef("several providers would overwrite each other's files: add --worktree, which gives each its own")
	case len(providers) > maxCompared:
		return exit.Usagef("at most %d providers can be compared at once", maxCompared)
	case create.Model != "":
		return exit.Usagef("--model is for one provider: to compare models, give each a provider of its own in the configuration")
	case create.Name != "":
		return exit.Usagef("--name is for one thread: name each afterwards, with 'reeve set THREAD --name'")
	case create.Conversation != "":
		return exit.Usagef("--resume is for one provider, since no other has that conversation")
	case create.Branch != "":
		return exit.Usagef("--branch is for one provider, since each needs a branch of its own: --title names them all")
	}
	return nil
}

// createForEach makes all the threads, or none.
func (c *cli) createForEach(ctx context.Context, create record.CreateThread, providers []string) (threads []record.Thread, _ error) {
	if err := placement.CheckInstalled(ctx, c.daemon, placement.Machine(create.Placement, ""), providers); err != nil {
		return nil, err
	}
	for _, provider := range providers {
		create.Provider = provider
		// An interrupt does not cut the call short, or the thread could be made and never be discarded.
		thread, err := c.daemon.CreateThread(c.lastly, create)
		if err == nil {
			threads = append(threads, thread)
			err = cmp.Or(ctx.Err(), checkSameStart(threads[0].Worktree, thread.Worktree))
		}
		if err != nil {
			return nil, errors.Join(err, c.discard(threads))
		}
	}
	return threads, nil
}

func checkSameStart(a, b record.Worktree) error {
	if a.Commit != b.Commit || a.Base != b.Base {
		return errors.New("the repository changed while the worktrees were being made, so they would not start alike: try again")
	}
	return nil
}

func (c *cli) compare(ctx context.Context, threads []record.Thread, send record.Send, flags sendFlags) error {
	var runs []record.Run
	for _, thread := range threads {
		// An interrupt does not cut the call short, or the run could be made and never be stopped.
		run, err := c.daemon.Send(c.lastly, thread.ID, send)
		if err != nil {
			return err
		}
		runs = append(runs, run)
	}
	if flags.detach {
		c.sumUp(runs, func() {
			for _, thread := range threads {
				c.out.Linef("%s", thread.ID)
			}
		})
		for _, thread := range threads {
			delay.HintWhyQueued(ctx, c.daemon, c.err, thread.ID)
		}
		return nil
	}
	at := c.newAttendance(flags)
	for i, thread := range threads {
		c.hint(threadWords(thread))
		a := at.add(thread.ID)
		a.run = runs[i].ID
		a.timeline.Label = labelOf(threads, i) + ": "
	}
	err := at.stay(ctx)
	// What the others have done is of use even if one had to be given up on.
	outcomes, failure := at.outcomes(threads)
	if failure != nil {
		return cmp.Or(err, failure)
	}
	c.sumUp(outcomes, func() { c.tabulateOutcomes(outcomes) })
	for _, a := range at.attendants {
		outcome.MarkRead(ctx, c.daemon, a.view.Get(a.thread))
	}
	if slices.ContainsFunc(outcomes, func(o compared) bool { return o.Run.Status != record.Completed }) {
		return cmp.Or(err, exit.ErrShown)
	}
	for _, a := range at.attendants {
		failure = errors.Join(failure, outcome.LeftUndone(a.view.State(), a.thread))
	}
	return cmp.Or(err, failure)
}

// labelOf numbers a provider that was named more than once.
func labelOf(threads []record.Thread, i int) string {
	name := threads[i].Provider
	for j, other := range threads {
		if j != i && other.Provider == name {
			return fmt.Sprintf("%s #%d", term.Line(name), i+1)
		}
	}
	return term.Line(name)
}
