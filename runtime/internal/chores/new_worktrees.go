package chores

import (
	"cmp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// newWorktree is one that is to be made on a machine, from a directory on the same or another.
type newWorktree struct {
	worktree.Order
	from, on string
	around   record.Worktree // the one that the directory is in, if any

	// These are a fork's.
	alsoNeeds []string
	adjust    func(*command.Checkout)
}

// SubmitThread makes a worktree on a new thread's machine, from a directory on the daemon's, and submits the command that makes the thread.
func (r *Runner) SubmitThread(thread record.Thread, order worktree.Order, cmd command.Command) (command.Reply, error) {
	return r.submitInWorktree(thread, newWorktree{Order: order, on: thread.Worker}, cmd)
}

// SubmitChild makes a worktree on a machine, from a directory on the parent's, and submits the command that delegates to it.
func (r *Runner) SubmitChild(parent record.Thread, order worktree.Order, worker string, cmd command.Command) (command.Reply, error) {
	around, err := r.worktreeAround(parent)
	if err != nil {
		return command.Reply{}, err
	}
	return r.submitInWorktree(parent, newWorktree{Order: order, from: parent.Worker, around: around, on: worker}, cmd)
}

// worktreeAround returns the one that a thread works in, which may be that of a thread above it.
func (r *Runner) worktreeAround(thread record.Thread) (_ record.Worktree, err error) {
	for worker := thread.Worker; err == nil && thread.Worker == worker; thread, err = r.Thread(thread.Parent) {
		if thread.Worktree.Path != "" || thread.Parent == "" {
			return thread.Worktree, nil
		}
	}
	return record.Worktree{}, err
}

// submitInWorktree submits a command that makes a thread, which is to have one.
func (r *Runner) submitInWorktree(thread record.Thread, w newWorktree, cmd command.Command) (command.Reply, error) {
	if err := cmp.Or(record.CheckText("base", w.Base), record.CheckText("branch", w.Branch), r.Fleet.Reach(w.from)); err != nil {
		return command.Reply{}, err
	}
	return withChore(r, cmp.Or(w.on, w.from), func(ch *chore) (reply command.Reply, err error) {
		n := note{Worker: w.on}
		cmd.Checkout, err = ch.addWorktree(w, &n)
		if err == nil && w.adjust != nil {
			w.adjust(&cmd.Checkout)
		}
		if err == nil {
			reply, err = r.Submit(thread, cmd)
		}
		switch {
		case err == nil:
			ch.unfinished = nil
			ch.keepBase(reply.ID)
		case n.Plan.Discard != nil && err != desk.ErrStopped: //nolint:errorlint // a daemon that has stopped may have stored the thread all the same
			if _, err := ch.finish(n); err != nil {
				r.logKept(*n.Plan.Discard, err)
			}
		}
		return reply, err
	})
}

func (ch *chore) addWorktree(w newWorktree, n *note) (checkout command.Checkout, _ error) {
	planned, err := run(ch, w.from, machine.PlanWorktree{Order: w.Order})
	if err := cmp.Or(err, fleet.UnusableReply(w.from, hub.VetPaths(planned.From, planned.Repository))); err != nil {
		return checkout, err
	}
	from := fleet.Site{Worker: w.from, Dir: planned.Repository}
	source := from
	if w.around.Source != "" && w.around.Repository == from.Dir {
		source = fleet.Site{Worker: w.around.SourceWorker, Dir: w.around.Source}
	}
	to := from
	if w.on != w.from {
		to, err = ch.copyOn(w.on, source)
		w.Dir = to.Dir
	}
	if err == nil {
		ids := append([]string{planned.Commit, planned.Base, planned.OnFrom}, w.alsoNeeds...)
		wanted := objects{IDs: ids, Shared: []string{w.around.Commit}, Branch: planned.From, Tip: planned.OnFrom}
		err = ch.ship(wanted, from, source, to)
	}
	if err != nil {
		return checkout, err
	}
	_, name, _ := strings.Cut(ch.NewID(record.KindThread), "_")
	made, err := runNoted(ch, n, machine.AddWorktree{Order: w.Order, Start: planned.Start, Name: name})
	if _, flaw := made.ReadyAt.UTC().MarshalJSON(); flaw != nil { // the store would take it, and could not read it back
		return checkout, fleet.UnusableReply(w.on, flaw)
	}
	// Of what is used on other machines, nothing is taken from this one.
	checkout = command.Checkout{Cwd: made.Cwd, Worktree: record.Worktree{
		Path: made.Path, Branch: made.Branch, Repository: made.Repository, ReadyAt: made.ReadyAt.UTC(),
		From: planned.From, Commit: planned.Commit, Base: planned.Base,
	}}
	if w.on != source.Worker {
		checkout.Source = source.Dir
		checkout.SourceWorker = source.Worker
	}
	return checkout, cmp.Or(err, fleet.UnusableReply(w.on, hub.VetPaths(made.Cwd, made.Path, made.Branch, made.Repository)))
}

// copyOn returns a machine's copy of a repository, which is a mirror unless it has the repository itself.
func (ch *chore) copyOn(worker string, source fleet.Site) (fleet.Site, error) {
	if worker == source.Worker {
		return source, nil
	}
	traits, err := run(ch, source.Worker, machine.TraitsOf{Dir: source.Dir})
	if err != nil {
		return fleet.Site{}, err
	}
	dir, err := run(ch, worker, machine.EnsureMirror{Source: source.Dir, SourceWorker: source.Worker, Traits: traits})
	return fleet.Site{Worker: worker, Dir: dir}, err
}

// keepBase takes the id of a thread, or of its task. Without it, git would keep that for two weeks.
func (ch *chore) keepBase(id string) {
	if task, err := desk.Find[record.Task](ch.Desk, record.KindTask, id); err == nil {
		id = task.ChildThread
	}
	thread, err := ch.Thread(id)
	w := thread.Worktree
	if err == nil && w.Base != w.Commit {
		_, _ = run(ch, thread.Worker, machine.Keep{Dir: w.Path, Thread: id, IDs: []string{w.Base}})
	}
	if w.Source != "" {
		ch.Fetch(id)
	}
}
