package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime"
)

// This file is what status and doctor say of workers: a daemon's, and the one that this machine may be.

// maxNamed is how many of the workers that are not ready status names.
const maxNamed = 5

// ownWorker is nil unless this machine is one.
func (c *cli) ownWorker() *runtime.WorkerStatus {
	dir, err := c.dataDirectory()
	if err != nil || c.remote() {
		return nil
	}
	status, err := runtime.StatusOfWorker(dir)
	if err != nil {
		if !errors.Is(err, runtime.ErrNoJoin) {
			c.complain("this machine's worker cannot be looked at: " + err.Error())
		}
		return nil
	}
	return &status
}

func ownWorkerWords(w *runtime.WorkerStatus) string {
	return fmt.Sprintf("this machine is worker %s of the daemon at %s", w.Name, w.Daemon)
}

func (c *cli) describeOwnWorker(w *runtime.WorkerStatus) {
	if w == nil {
		return
	}
	how, advice := "connected", ""
	switch {
	case !w.Running && len(w.Sessions) > 0:
		how = "not running"
		advice = "'reeve worker run' takes its sessions up, and 'reeve shutdown' ends them."
	case !w.Running:
		how = "not running"
		advice = "'reeve worker run' starts it."
	case !w.Connected:
		how = "not connected"
		advice = "It keeps trying, and its log says why. 'reeve doctor' tries that address."
	}
	c.out.Block("", term.Plain, term.Line(ownWorkerWords(w)+": "+how+", with "+phrase.Plural(len(w.Sessions), "session")))
	c.hint(advice)
}

// diagnoseOwnWorker has no part in doctor's exit status, since a machine remembers a daemon that it has long left.
func (c *cli) diagnoseOwnWorker(ctx context.Context, config runtime.Config) {
	w := c.ownWorker()
	if w == nil {
		return
	}
	out := c.besideRecords()
	out.Linef("")
	out.Block("", term.Bold, term.Line(ownWorkerWords(w)))
	if offer := phrase.Dotted(phrase.Labelled("labels:", phrase.List(config.Worker.Labels)), phrase.Labelled("widest mode:", string(config.Worker.MaxMode))); offer != "" {
		out.Block("  ", term.Plain, term.Line(offer))
	}
	switch err := runtime.ReachDaemon(ctx, config.DataDir); {
	case err != nil:
		out.Block("  ", term.Red, term.Line("The daemon cannot be reached: "+err.Error()))
		out.Block("  ", term.Plain, "See that it runs, and that no firewall is in the way. If it has another address or key, remove this worker and add it again.")
	case w.Connected:
		out.Block("  ", term.Green, "It is connected.")
	case w.Running:
		out.Block("  ", term.Yellow, "The daemon is there, but has not let it in: 'reeve worker ls' on that machine says why.")
	default:
		out.Block("  ", term.Yellow, "The daemon is there, and the worker is not running: 'reeve worker run' starts it.")
	}
}

func (c *cli) describeWorkers(workers []record.Worker) {
	if len(workers) == 0 {
		return
	}
	var others []string
	for _, w := range workers {
		if w.Status != record.Ready {
			others = append(others, w.Name+" is "+wording.WorkerStatus(w))
		}
	}
	parts := []string{fmt.Sprintf("%s, %d ready", phrase.Plural(len(workers), "worker"), len(workers)-len(others))}
	parts = append(parts, others[:min(len(others), maxNamed)]...)
	if len(others) > maxNamed {
		parts = append(parts, "'reeve worker ls' has the rest")
	}
	c.out.Block("", term.Plain, term.Line(strings.Join(parts, "; ")))
}
