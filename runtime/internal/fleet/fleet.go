// Package fleet is the machines that threads run on, as the daemon sees them: its own, and the workers'. It places
// a new thread on one, and asks one what it has. A machine goes by its worker's name, and the daemon's own by "".
//
// It knows nothing of what a thread then does there.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// Fleet is safe for concurrent use.
type Fleet struct {
	Local   *machine.Local
	Workers *hub.Hub
	// Desk has the ledger, which knows each worker's load.
	Desk *desk.Desk
}

// returnWait is how long new work waits for a worker that is away, which covers a restart of either side.
const returnWait = link.Silence

// MachineNamed takes the name that a person gives, for whom the daemon's own machine is "local".
func MachineNamed(name string) string {
	if name == record.LocalWorker {
		return ""
	}
	return name
}

// Machine returns one that can be given jobs.
func (f *Fleet) Machine(worker string) machine.Machine {
	if worker == "" {
		return f.Local
	}
	return f.Workers.Machine(worker)
}

// askTimeout is how long a worker has for a look at its disk.
const askTimeout = 30 * time.Second

// Ask has a machine do a job that is quick, and needs no folder.
func Ask[R any](f *Fleet, worker string, job machine.Job[R]) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	return machine.Run(ctx, f.Machine(worker), job, machine.With{})
}

// Reach gives a worker a moment to come back, if it has only just left.
func (f *Fleet) Reach(name string) error {
	if name == "" {
		return nil
	}
	worker, _, err := f.Workers.Find(name)
	if err != nil {
		return record.Invalid.Errorf("%v", err) // it is not what the route names
	}
	if worker.Since.IsZero() {
		return record.Unavailable.Errorf("worker %s has yet to join: run 'reeve worker run' there, with its join string", name)
	}
	ctx, cancel := context.WithDeadlineCause(context.Background(), worker.Since.Add(returnWait), machine.AwayError{Worker: name})
	defer cancel()
	return f.Workers.AwaitPresent(ctx, name)
}

// FindDirectory says which machine lacks one.
func (f *Fleet) FindDirectory(worker, path string) (string, error) {
	found, err := Ask(f, worker, machine.FindDirectory{Path: path})
	if worker != "" && errors.Is(err, record.Invalid) {
		return "", record.Invalid.Errorf("on worker %s, %v. With a worktree, Reeve takes a repository there", worker, err)
	}
	return found, cmp.Or(err, UnusableReply(worker, hub.VetPaths(found)))
}

// CheckConfinable refuses a mode that could not be held to, before any prompt is spent on it. A launch is refused too.
func (f *Fleet) CheckConfinable(worker string, mode record.Mode, dir string) error {
	if mode != record.ModeAuto {
		return nil
	}
	_, err := Ask(f, worker, machine.CheckConfinable{Dir: dir})
	return err
}

// UnusableReply is the failure of a job whose result has not passed a check, or nil.
func UnusableReply(worker string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the reply of worker %s cannot be used: %w", worker, err)
}
