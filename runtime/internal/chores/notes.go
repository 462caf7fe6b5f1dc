package chores

import (
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// note says what a chore is about to do. It has a plan, or else one of the last two groups.
type note struct {
	Thread      string
	Idempotency command.Idempotency

	// A plan to discard a worktree is carried out only if no thread has that.
	Plan       machine.Plan
	Worker     string // whose files it is about
	Repository string // that is locked meanwhile, if any

	// One of these is what the ledger is told after an edit.
	Undone *command.Undone
	Merged *command.Merged

	// Advance follows a landing on another machine than the thread's.
	Advance *advance

	// Checkpoints are forgotten once their threads are gone.
	Checkpoints []kept
}

// advance is how to bring a worktree to the commit that its work has landed as.
type advance struct {
	From         record.Checkpoint
	Target       fleet.Site
	Into, Commit string // once it has
}

// kept says where a thread has checkpoints.
type kept struct {
	Thread string
	At     fleet.Site
}

// noteFor begins a note that the ledger will be told of, under the client's key if there is one.
func (ch *chore) noteFor(thread record.Thread, key command.Idempotency, in fleet.Site) note {
	if key.Key == "" {
		key.Key = ch.NewID(record.KindRun)
	}
	return note{Thread: thread.ID, Idempotency: key, Worker: in.Worker, Repository: in.Dir}
}

func (ch *chore) carryOut(n note) (reply command.Reply, err error) {
	switch {
	case n.Undone != nil || n.Merged != nil:
		return ch.finishEdit(n)
	case n.Plan.Landing != nil:
		return ch.finishLanding(n)
	case n.Plan.Resolution != nil:
		_, err = run(ch, n.Worker, machine.Finish{Plan: n.Plan})
	case n.Plan.Discard != nil:
		err = ch.discardIfUnowned(n)
	case n.Advance != nil:
		err = ch.advance(n.Thread, *n.Advance)
	default:
		err = ch.forgetCheckpoints(n.Checkpoints)
	}
	return reply, err
}

func (ch *chore) finishEdit(n note) (command.Reply, error) {
	thread, err := ch.Thread(n.Thread)
	if err != nil {
		return command.Reply{}, err
	}
	if _, err := run(ch, n.Worker, machine.Finish{Plan: n.Plan}); err != nil {
		return command.Reply{}, err
	}
	if n.Undone != nil {
		return ch.tellLedger(thread, n, *n.Undone)
	}
	return ch.tellLedger(thread, n, *n.Merged)
}

// finishLanding gives an empty reply for one that it has taken back. It leaves a worktree on another machine to a note of its own.
func (ch *chore) finishLanding(n note) (command.Reply, error) {
	l := n.Plan.Landing
	landed, err := run(ch, n.Worker, machine.Finish{Plan: n.Plan})
	thread, findErr := ch.Thread(n.Thread)
	if !landed || findErr != nil || !git.IsID(l.New) || hub.VetPaths(l.Into) != nil {
		return command.Reply{}, errors.Join(err, findErr)
	}
	reply, tellErr := ch.tellLedger(thread, n, command.Merged{Into: l.Into, Commit: l.New, Base: l.New})
	if err != nil {
		err = record.Conflict.Errorf("the work is in %s as commit %.12s, but the files could not all be brought up to it: see 'git status' (%v)", l.Into, l.New, err)
	}
	if tellErr == nil && n.Advance != nil {
		next := note{Thread: n.Thread, Advance: &advance{From: n.Advance.From, Target: n.Advance.Target, Into: l.Into, Commit: l.New}}
		ch.next = &next
		tellErr = ch.Note(next)
	}
	return reply, errors.Join(tellErr, err)
}

func (ch *chore) advance(id string, a advance) error {
	thread, err := ch.Thread(id)
	if err != nil {
		return err
	}
	wanted := objects{Thread: id, IDs: []string{a.Commit}, Shared: []string{a.From.Head, a.From.Tree}, Branch: a.Into, Tip: a.Commit}
	if err := ch.ship(wanted, a.Target, sourceOf(thread), repositoryOf(thread)); err != nil {
		return err
	}
	defer ch.lockRepository(repositoryOf(thread))()
	_, err = run(ch, thread.Worker, machine.Advance{Subject: machine.Subject{Thread: thread}, From: a.From, Commit: a.Commit})
	return err
}

// tellLedger has the ledger record a chore once, however often that is finished.
func (ch *chore) tellLedger(thread record.Thread, n note, done command.Intent) (command.Reply, error) {
	return ch.submitOnce(thread, command.Command{Intent: done, Caller: command.Caller{Daemon: true}, Idempotency: n.Idempotency})
}

// submitOnce is for a command whose key no other can have at the same time.
func (r *Runner) submitOnce(thread record.Thread, cmd command.Command) (command.Reply, error) {
	receipt, err := r.Store.Receipt(cmd.Idempotency.Key)
	if err != nil {
		return command.Reply{}, err
	}
	if receipt != nil {
		return receipt.Reply, nil
	}
	return r.Submit(thread, cmd)
}

func (ch *chore) discardIfUnowned(n note) error {
	hasIt := func(t record.Thread) bool { return t.Worktree.Path == n.Plan.Discard.Path && !t.Worktree.Removed }
	owners, err := ch.ownersOf(n.Worker, n.Plan.Discard.Path)
	if err == nil && !slices.ContainsFunc(owners, hasIt) {
		_, err = run(ch, n.Worker, machine.Finish{Plan: n.Plan})
	}
	return err
}

// forgetCheckpoints passes over a worker that has been removed.
func (ch *chore) forgetCheckpoints(all []kept) (err error) {
	for _, one := range all {
		if _, findErr := ch.Thread(one.Thread); !errors.Is(findErr, record.NotFound) {
			return findErr
		}
		if _, findErr := ch.Fleet.Providers(one.At.Worker); findErr == nil {
			unlock := ch.lockRepository(one.At)
			_, forgetErr := run(ch, one.At.Worker, machine.Forget{Thread: one.Thread, Dir: one.At.Dir})
			unlock()
			err = errors.Join(err, forgetErr)
		}
	}
	return err
}
