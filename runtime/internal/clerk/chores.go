package clerk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/review"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// Work on files outside the store is noted before it begins. One function then finishes it, in this daemon or the next.

// note says what a chore is about to do. It has one of the groups below.
type note struct {
	Thread      string
	Idempotency command.Idempotency

	// An edit, and what the ledger is then told.
	Edit   *review.Edit
	Undone *command.Undone
	Merged *command.Merged

	Landing    *review.Landing
	Resolution *review.Resolution

	// A worktree to remove, unless a thread has it. Tip is as in worktree.Discard.
	Worktree *record.Worktree
	Tip      string

	// Checkpoints to forget once their threads are gone: by thread, a directory in its repository.
	Checkpoints map[string]string
}

// maxChores is how many may run at once, since each runs git. More wait.
const maxChores = 16

// chore is one that is under way.
type chore struct {
	worklog.Chore
	*Clerk
	isUnfinished bool
}

// withChore leaves the chore's folder only if it has a note that could not be finished.
func withChore[T any](c *Clerk, do func(*chore) (T, error)) (result T, _ error) {
	c.makeChoreSlots.Do(func() { c.choreSlots = make(chan struct{}, maxChores) })
	c.choreSlots <- struct{}{}
	defer func() { <-c.choreSlots }()
	folder, err := worklog.Begin(c.Dir.Chores())
	if err != nil {
		return result, err
	}
	ch := &chore{Chore: folder, Clerk: c}
	defer ch.end()
	return do(ch)
}

func (ch *chore) end() {
	if ch.isUnfinished {
		return
	}
	if err := ch.End(); err != nil {
		ch.Logger.Error("a chore's folder could not be removed", "error", err)
	}
}

func (ch *chore) begin(n note) error {
	ch.isUnfinished = true
	return ch.Note(n)
}

// do notes a chore and finishes it.
func (ch *chore) do(n note) (command.Reply, error) {
	if err := ch.begin(n); err != nil {
		return command.Reply{}, err
	}
	return ch.finish(n)
}

func (ch *chore) finish(n note) (reply command.Reply, err error) {
	switch {
	case n.Edit != nil:
		reply, err = ch.finishEdit(n)
	case n.Landing != nil:
		reply, err = ch.finishLanding(n)
	case n.Resolution != nil:
		err = n.Resolution.Finish(ch.Chore)
	case n.Worktree != nil:
		err = ch.discardIfUnowned(*n.Worktree, n.Tip)
	default:
		err = ch.forgetCheckpoints(n.Checkpoints)
	}
	// Only what the daemon's own end has cut short is tried again. Any other failure is the person's to see now, and their files will move on.
	ch.isUnfinished = errors.Is(err, record.Unavailable) || errors.Is(err, persistence.ErrClosed)
	return reply, err
}

func (ch *chore) finishEdit(n note) (command.Reply, error) {
	thread, err := ch.Thread(n.Thread)
	if err != nil {
		return command.Reply{}, err
	}
	skipped, err := n.Edit.Apply()
	if err == nil && len(skipped) > 0 {
		err = &record.Problem{Code: record.Conflict, Detail: "nothing was done, since files changed meanwhile: try again", Files: skipped[:1]}
	}
	if err != nil {
		_, undoErr := n.Edit.Reversed().Apply()
		return command.Reply{}, errors.Join(err, undoErr)
	}
	_ = os.MkdirAll(thread.Cwd, 0o750) // it may have been left empty, and so removed
	if n.Undone != nil {
		return ch.tell(thread, n, *n.Undone)
	}
	return ch.tell(thread, n, *n.Merged)
}

// finishLanding gives an empty reply for one that it has taken back.
func (ch *chore) finishLanding(n note) (command.Reply, error) {
	landed, err := n.Landing.Finish(ch.Chore)
	thread, findErr := ch.Thread(n.Thread)
	if !landed || findErr != nil {
		return command.Reply{}, errors.Join(err, findErr)
	}
	reply, tellErr := ch.tell(thread, n, command.Merged{Into: n.Landing.Into, Commit: n.Landing.New, Base: n.Landing.New})
	if err != nil {
		err = record.Conflict.Errorf("the work is in %s as commit %.12s, but the files could not all be brought up to it: see 'git status' (%v)", n.Landing.Into, n.Landing.New, err)
	}
	return reply, errors.Join(tellErr, err)
}

// tell has the ledger record a chore once, however often that is finished.
func (ch *chore) tell(thread record.Thread, n note, done command.Intent) (command.Reply, error) {
	return ch.submitOnce(thread, command.Command{Intent: done, Caller: command.Caller{Daemon: true}, Idempotency: n.Idempotency})
}

// submitOnce is for a command whose key no other can have at the same time.
func (c *Clerk) submitOnce(thread record.Thread, cmd command.Command) (command.Reply, error) {
	receipt, err := c.Store.Receipt(cmd.Idempotency.Key)
	if err != nil {
		return command.Reply{}, err
	}
	if receipt != nil {
		return receipt.Reply, nil
	}
	return c.Submit(thread, cmd)
}

// noteFor begins a note that the ledger will be told of, under the client's key if there is one.
func (ch *chore) noteFor(thread record.Thread, key command.Idempotency) note {
	if key.Key == "" {
		key.Key = ch.NewID(record.KindRun)
	}
	return note{Thread: thread.ID, Idempotency: key}
}

func (ch *chore) discardIfUnowned(w record.Worktree, tip string) error {
	owners, err := ch.Store.Threads(func(t record.Thread) bool { return t.Worktree.Path == w.Path && !t.Worktree.Removed }, persistence.Range{Limit: 1})
	if err != nil || len(owners.Items) > 0 {
		return err
	}
	return worktree.Discard(w, tip, string(ch.Chore))
}

func (ch *chore) forgetCheckpoints(dirs map[string]string) (err error) {
	for thread, dir := range dirs {
		if _, findErr := ch.Thread(thread); !errors.Is(findErr, record.NotFound) {
			return findErr
		}
		if repo, openErr := git.Open(dir, string(ch.Chore)); openErr == nil { // or else it has none
			err = errors.Join(err, checkpoint.Forget(repo, thread), repo.Close())
		}
	}
	return err
}

// FinishChores is for those that the last daemon left.
func (c *Clerk) FinishChores(left []worklog.Chore) {
	for _, folder := range left {
		ch, n := &chore{Chore: folder, Clerk: c}, note{}
		err := folder.Read(&n)
		if err == nil {
			_, err = ch.finish(n)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.Logger.Error("work on files that the last daemon had begun could not be finished", "thread", n.Thread, "error", err)
		}
		ch.end()
	}
}

// lockRepository keeps a thread's repository to one undo, merge or removal at a time.
func (c *Clerk) lockRepository(thread record.Thread) (unlock func()) {
	repository := thread.Worktree.Repository
	if repository == "" {
		repository = disk.CheckoutOf(thread.Cwd).Repository
	}
	_, unlock = c.repositoryLocks.lock("", filepath.Clean(repository))
	return unlock
}

func (ch *chore) open(thread record.Thread) (*review.Checkout, error) {
	return review.Open(thread, ch.Chore, string(ch.Dir))
}
