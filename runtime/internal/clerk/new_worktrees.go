package clerk

import (
	"cmp"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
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

// submitInWorktree submits a command that makes a thread, which is to have one.
func (c *Clerk) submitInWorktree(thread record.Thread, w newWorktree, cmd command.Command) (command.Reply, error) {
	if err := cmp.Or(record.CheckText("base", w.Base), record.CheckText("branch", w.Branch), c.reach(w.from)); err != nil {
		return command.Reply{}, err
	}
	return withChore(c, cmp.Or(w.on, w.from), func(ch *chore) (reply command.Reply, err error) {
		n := note{Worker: w.on}
		cmd.Checkout, err = ch.addWorktree(w, &n)
		if err == nil && w.adjust != nil {
			w.adjust(&cmd.Checkout)
		}
		if err == nil {
			reply, err = c.Submit(thread, cmd)
		}
		switch {
		case err == nil:
			ch.unfinished = nil
			ch.keepBase(reply.ID)
		case n.Plan.Discard != nil && err != ErrStopped: //nolint:errorlint // a daemon that has stopped may have stored the thread all the same
			if _, err := ch.finish(n); err != nil {
				c.logKept(*n.Plan.Discard, err)
			}
		}
		return reply, err
	})
}

func (ch *chore) addWorktree(w newWorktree, n *note) (checkout command.Checkout, _ error) {
	planned, err := run(ch, w.from, machine.PlanWorktree{Order: w.Order})
	if err := cmp.Or(err, unusableReply(w.from, hub.VetPaths(planned.From, planned.Repository))); err != nil {
		return checkout, err
	}
	from := site{w.from, planned.Repository}
	source := from
	if w.around.Source != "" && w.around.Repository == from.Dir {
		source = site{w.around.SourceWorker, w.around.Source}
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
		return checkout, unusableReply(w.on, flaw)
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
	return checkout, cmp.Or(err, unusableReply(w.on, hub.VetPaths(made.Cwd, made.Path, made.Branch, made.Repository)))
}

// copyOn returns a machine's copy of a repository, which is a mirror unless it has the repository itself.
func (ch *chore) copyOn(worker string, source site) (site, error) {
	if worker == source.Worker {
		return source, nil
	}
	traits, err := run(ch, source.Worker, machine.TraitsOf{Dir: source.Dir})
	if err != nil {
		return site{}, err
	}
	dir, err := run(ch, worker, machine.EnsureMirror{Source: source.Dir, SourceWorker: source.Worker, Traits: traits})
	return site{worker, dir}, err
}

// keepBase takes the id of a thread, or of its task. Without it, git would keep that for two weeks.
func (ch *chore) keepBase(id string) {
	if task, err := Find[record.Task](ch.Clerk, record.KindTask, id); err == nil {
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
