package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// This file is the flags that choose a machine, and what follows from the choice.

// placementFlags are those of any command that makes a thread.
func (c *cli) placementFlags(cmd *cobra.Command, placement *record.Placement, byDefault string) {
	cmd.Flags().Func("worker", "the `name` of the worker to run on, auto for the least loaded, or local (default: "+byDefault+")", option.SetText(&placement.Worker))
	cmd.Flags().Func("label", "a `label` that the worker must have; may be repeated, and implies --worker auto", func(text string) error {
		placement.Labels = append(placement.Labels, labelsIn(text)...)
		if len(labelsIn(text)) == 0 {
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

// labelsIn splits at what no label has.
func labelsIn(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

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

// machineOf gives a worker's name, auto, or "" for the daemon's machine. usual is the one that applies if none is asked for.
func machineOf(asked record.Placement, usual string) string {
	switch {
	case asked.Worker == record.LocalWorker:
		return ""
	case asked.Worker == "" && len(asked.Labels) > 0:
		return record.AutoWorker
	}
	return cmp.Or(asked.Worker, usual)
}

// directoryOn makes a path absolute only where the shell's directory says what it means. A leading ~ is that machine's to expand.
func directoryOn(machine, typed string) (string, error) {
	if typed == "~" || strings.HasPrefix(typed, "~/") || machine != "" && typed != "." {
		return typed, nil
	}
	return filepath.Abs(typed)
}

// directoryOf is for a top-level thread, whose worktree is made from the daemon's machine.
func directoryOf(create record.CreateThread) (string, error) {
	if hasWorktree(create.Isolation, create.Branching) {
		return directoryOn("", create.Cwd)
	}
	return directoryOn(machineOf(create.Placement, ""), create.Cwd)
}

// providersOn lists a machine's. For auto it has only the names of those that any worker has installed.
func (c *cli) providersOn(ctx context.Context, machine string) ([]record.Provider, error) {
	if machine != record.AutoWorker {
		providers, err := c.daemon.ProvidersOn(ctx, machine)
		if err == nil && len(providers) == 0 { // even the demo is missing
			return nil, record.Unavailable.Errorf("worker %s has yet to join, so its providers are not known: start 'reeve worker run' there", machine)
		}
		return providers, err
	}
	workers, err := c.daemon.Workers(ctx)
	var providers []record.Provider
	for _, w := range workers {
		for _, name := range w.Providers {
			if !slices.ContainsFunc(providers, func(p record.Provider) bool { return p.Name == name }) {
				providers = append(providers, record.Provider{Name: name, Available: true})
			}
		}
	}
	return providers, err
}

// providersListing is the command that lists a machine's, in quotes.
func providersListing(machine string) string {
	if machine == record.AutoWorker {
		return "'reeve worker ls'"
	}
	return fmt.Sprintf("'reeve providers%s'", workerArgument(machine))
}

func workerArgument(worker string) string {
	if worker == "" {
		return ""
	}
	return " --worker " + worker
}
