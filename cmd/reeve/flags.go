package main

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file has the flags that several commands share, and that the daemon completes.

func (c *cli) effortFlag(cmd *cobra.Command, level *string, byDefault string) {
	cmd.Flags().StringVar(level, "effort", "", "how hard the model reasons: a `level` that 'reeve models' lists"+byDefault)
	option.Complete(cmd, "effort", c.completeFrom(c.offerEfforts))
}

// threadFlags are those of any command that makes a top-level thread.
func (c *cli) threadFlags(cmd *cobra.Command, create *record.CreateThread) {
	option.Name(cmd, &create.Name)
	cmd.Flags().StringVar(&create.Title, "title", "", "the thread's title (default: how the conversation begins)")
	cmd.Flags().StringVar(&create.Model, "model", "", "the model's `name`; 'reeve models' lists them (default: the provider's)")
	c.effortFlag(cmd, &create.Effort, " (default: the model's)")
	option.Choice(cmd, &create.Mode, "mode", "what is approved without asking (default: the provider's, or ask)", record.Modes()...)
	option.Spending(cmd, &create.Budget, &create.AutoResume)
	option.Rules(cmd, &create.Rules)
	option.Env(cmd, &create.Env)
}

// placementFlags are those of any command that makes a thread.
func (c *cli) placementFlags(cmd *cobra.Command, asked *record.Placement, byDefault string) {
	cmd.Flags().Func("worker", "the `name` of the worker to run on, auto for the least loaded, or local (default: "+byDefault+")", option.SetText(&asked.Worker))
	cmd.Flags().Func("label", "a `label` that the worker must have; may be repeated, and implies --worker auto", func(text string) error {
		asked.Labels = append(asked.Labels, placement.LabelsIn(text)...)
		if len(placement.LabelsIn(text)) == 0 {
			return option.ErrEmpty
		}
		return record.CheckText("label", text)
	})
	option.Complete(cmd, "worker", c.completeFrom(func(ctx context.Context, offer func(string, string)) {
		c.offerWorkers(ctx, offer)
		offer(record.AutoWorker, "the least loaded")
		offer(record.LocalWorker, "the daemon's machine")
	}))
	option.Complete(cmd, "label", c.completeFrom(c.offerLabels))
}

// workerFlag is for a command that asks one machine what it has.
func (c *cli) workerFlag(cmd *cobra.Command, worker *string) {
	cmd.Flags().Func("worker", "the `name` of the worker to ask (default: the daemon's machine)", func(text string) error {
		if text == record.AutoWorker {
			return exit.Usagef("name one: 'reeve worker ls' lists them")
		}
		return option.SetText(worker)(text)
	})
	option.Complete(cmd, "worker", c.completeFrom(c.offerWorkers))
}

func (c *cli) offerWorkers(ctx context.Context, offer func(string, string)) {
	workers, _ := c.daemon.Workers(ctx)
	for _, w := range workers {
		offer(w.Name, phrase.Dotted(wording.WorkerStatus(w), phrase.List(w.Labels)))
	}
}

func (c *cli) offerLabels(ctx context.Context, offer func(string, string)) {
	workers, _ := c.daemon.Workers(ctx)
	bearers := map[string][]string{}
	for _, w := range workers {
		for _, label := range w.Labels {
			bearers[label] = append(bearers[label], w.Name)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(bearers)) {
		offer(label, phrase.List(bearers[label]))
	}
}
