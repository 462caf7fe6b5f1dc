package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// A machine goes by its worker's name, and the daemon's own by "".

// returnWait is how long new work waits for a worker that is away, which covers a restart of either side.
const returnWait = link.Silence

// machineNamed takes the name that a person gives, for whom the daemon's own machine is "local".
func machineNamed(name string) string {
	if name == record.LocalWorker {
		return ""
	}
	return name
}

func (c *Clerk) machine(worker string) machine.Machine {
	if worker == "" {
		return c.Local
	}
	return c.Workers.Machine(worker)
}

// askTimeout is how long a worker has for a look at its disk.
const askTimeout = 30 * time.Second

// ask has a machine do a job that is quick, and needs no folder.
func ask[R any](c *Clerk, worker string, job machine.Job[R]) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	return machine.Run(ctx, c.machine(worker), job, machine.With{})
}

func isAway(err error) bool {
	_, is := errors.AsType[machine.AwayError](err)
	return is
}

// reach gives a worker a moment to come back, if it has only just left.
func (c *Clerk) reach(name string) error {
	if name == "" {
		return nil
	}
	worker, _, err := c.Workers.Find(name)
	if err != nil {
		return record.Invalid.Errorf("%v", err) // it is not what the route names
	}
	if worker.Since.IsZero() {
		return record.Unavailable.Errorf("worker %s has yet to join: run 'reeve worker run' there, with its join string", name)
	}
	ctx, cancel := context.WithDeadlineCause(context.Background(), worker.Since.Add(returnWait), machine.AwayError{Worker: name})
	defer cancel()
	return c.Workers.AwaitPresent(ctx, name)
}

// place names the machine for a new thread, which is there. usual is the one that it gets by default.
func (c *Clerk) place(asked record.Placement, usual string, needs command.Needs) (string, error) {
	needs.Labels = asked.Labels
	if asked.Worker == record.AutoWorker || asked.Worker == "" && len(asked.Labels) > 0 {
		return c.choose(needs)
	}
	name := machineNamed(cmp.Or(asked.Worker, usual))
	if err := c.reach(name); err != nil {
		return "", err
	}
	worker, _, _ := c.Workers.Find(name) // the daemon's own machine has no labels
	if i := slices.IndexFunc(asked.Labels, func(label string) bool { return !slices.Contains(worker.Labels, label) }); i >= 0 {
		return "", record.Invalid.Errorf("%s lacks the label %.100q: see 'reeve worker ls'", asked.Worker, asked.Labels[i])
	}
	return name, nil
}

// choose asks again while a worker that has only just left may come back.
func (c *Clerk) choose(needs command.Needs) (string, error) {
	type choice struct {
		worker string
		err    error
	}
	mayReturn := func(w record.Worker) bool { return w.Status == record.Away && time.Since(w.Since) < returnWait }
	for giveUp := time.After(returnWait); ; {
		changed, chosen := c.Workers.Changed(), make(chan choice, 1)
		c.Tree.ChooseWorker(needs, func(worker string, err error) { chosen <- choice{worker, err} })
		var got choice
		select {
		case got = <-chosen:
		case <-c.Stopped:
			return "", ErrStopped
		}
		if got.err == nil || !slices.ContainsFunc(c.Workers.List(), mayReturn) {
			return got.worker, got.err
		}
		select {
		case <-changed:
		case <-giveUp:
			return "", got.err
		}
	}
}

// Providers lists a machine's. A worker's are as it last gave them.
func (c *Clerk) Providers(worker string) ([]record.Provider, error) {
	if machineNamed(worker) == "" {
		return c.Local.Catalog.List(), nil
	}
	_, all, err := c.Workers.Find(worker)
	return append([]record.Provider{}, all...), err
}

// provider gives the default one for "". Of a worker's, it knows only the record.
func (c *Clerk) provider(worker, name string) (providers.Provider, error) {
	if worker == "" {
		return c.Local.Catalog.Find(name)
	}
	all, err := c.Providers(worker)
	if err != nil {
		return providers.Provider{}, record.Unsupported.Errorf("worker %s has been removed", worker)
	}
	var names []string
	for _, p := range all {
		if p.Name == name || name == "" && p.Default {
			return providers.Provider{Provider: p}, nil
		}
		names = append(names, p.Name)
	}
	return providers.Provider{}, record.UnknownProvider.Errorf(
		"worker %s has no provider %.100q: use one of %s, or add it to that machine's configuration", worker, name, strings.Join(names, ", "))
}

// findDirectory says which machine lacks one.
func (c *Clerk) findDirectory(worker, path string) (string, error) {
	found, err := ask(c, worker, machine.FindDirectory{Path: path})
	if worker != "" && errors.Is(err, record.Invalid) {
		return "", record.Invalid.Errorf("on worker %s, %v. With a worktree, Reeve takes a repository there", worker, err)
	}
	return found, cmp.Or(err, unusableReply(worker, hub.VetPaths(found)))
}

// unusableReply is the failure of a job whose result has not passed a check, or nil.
func unusableReply(worker string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the reply of worker %s cannot be used: %w", worker, err)
}

// checkConfinable refuses a mode that could not be held to, before any prompt is spent on it. A launch is refused too.
func (c *Clerk) checkConfinable(worker string, mode record.Mode, dir string) error {
	if mode != record.ModeAuto {
		return nil
	}
	_, err := ask(c, worker, machine.CheckConfinable{Dir: dir})
	return err
}
