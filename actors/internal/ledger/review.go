package ledger

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is the ledger's part in undoing and merging. What the daemon says that it has done to the files has happened, and is never refused.

// undone makes a run that no agent did, so that an undo has a diff and can be undone like any other.
func (tx *tx) undone(u command.Undone) command.Reply {
	run := &record.Run{
		Header: tx.header(tx.newID(record.KindRun), record.Running), Origin: record.OriginUndo, Undoes: u.Run, Prompt: "Undo " + u.Run,
		StartedAt: tx.now, Before: u.Before, After: u.After, Changes: u.Changes,
	}
	tx.closeRecord(run, &run.Header, record.Completed, "")
	tx.creditChanges(run)
	tx.tellLater(undoNote(u))
	return command.Reply{ID: run.ID, Created: true}
}

func (tx *tx) merged(m command.Merged) {
	t := tx.thread
	t.Worktree.Base = m.Base
	text := fmt.Sprintf("Its work has been copied into the directory of %s.", t.Parent)
	if m.Commit != "" {
		t.Worktree.Commit = m.Commit
		t.Worktree.Merged = m.Into
		t.Changes = record.Changes{}
		text = fmt.Sprintf("Its work has been merged into %s, as commit %.12s.", m.Into, m.Commit)
		tx.tellLater(fmt.Sprintf("The user has merged your work into %q. Your branch and your files are now at that commit.", m.Into))
	}
	tx.touch(&t.Thread)
	tx.notice(t.ID, text)
}

func (tx *tx) fetched(f command.Fetched) {
	setField(tx, &tx.thread.Thread, &tx.thread.Worktree.Fetched, f.Run)
}

func (tx *tx) instruct(i command.Instruct) (command.Reply, error) {
	if err := tx.thread.mayQueue(); err != nil {
		return command.Reply{}, err
	}
	return command.Reply{ID: tx.enqueue(record.OriginMerge, i.Prompt).ID, Created: true}, nil
}

// retireWorktree comes before the folder is removed, so that no prompt can start in it meanwhile.
func (tx *tx) retireWorktree() error {
	t := tx.thread
	if t.Outside != "" {
		return t.outsideError()
	}
	if t.busy() || len(t.queue) > 0 || t.total.busy > 0 {
		return t.busyError()
	}
	t.Worktree.Removed = true
	tx.notice(t.ID, "Its worktree held no work that is not merged, and has been pruned.")
	tx.touch(&t.Thread)
	return tx.update(record.UpdateThread{Archived: new(true)})
}

func (t *thread) prunedError() error {
	return record.Unsupported.Errorf("the worktree of thread %s has been pruned: to go on, use 'reeve fork %[1]s'", t.Handle())
}

// tellLater leaves a note for the agent's next prompt. The oldest give way.
func (tx *tx) tellLater(note string) {
	t := tx.thread
	t.Untold += note + "\n"
	for len(t.Untold) > maxText {
		_, t.Untold, _ = strings.Cut(t.Untold, "\n")
	}
	tx.touch(&t.Thread)
}

// withPreface puts before a prompt what its agent has yet to be told. A command of the provider's must stand alone, and leaves that for the next.
func (tx *tx) withPreface(prompt provider.Prompt) provider.Prompt {
	t := tx.thread
	s := tx.thread.session
	s.Prefaced = ""
	if t.Untold == "" || prompt.Compact || !prompt.Literal && strings.HasPrefix(strings.TrimSpace(prompt.Text), "/") {
		return prompt
	}
	s.Prefaced = t.Untold
	transcript := t.Inherited.Transcript
	if s.Can.Forked {
		transcript = ""
	}
	prompt.Text = preface(t.Untold, transcript) + prompt.Text
	prompt.Literal = true
	return prompt
}

// prefaceWritten comes only once the provider has the prompt. Until then, a later one would have to say it again.
func (tx *tx) prefaceWritten(s *session) {
	if t := tx.thread; s.Prefaced != "" {
		t.Untold = strings.TrimPrefix(t.Untold, s.Prefaced)
		t.Inherited = record.Inheritance{}
		s.Prefaced = ""
		tx.touch(&t.Thread)
	}
}

func (r *request) isDaemons() bool {
	return r.Kind == record.RequestTrust || strings.HasPrefix(r.ref.Name, provider.OwnRef)
}

// askToChange opens a request for the caller's turn, which is decided as any change to its files is.
func (tx *tx) askToChange(ask command.AskToChange, caller command.Caller) (command.Reply, error) {
	s := tx.thread.openSession()
	owner := tx.thread.nodes[caller.Run]
	if owner == nil || caller.Thread != tx.thread.ID {
		return command.Reply{}, record.Unavailable.Errorf("this turn is over, so nothing was done")
	}
	ask.Ref = provider.OwnRef + tx.newID(record.KindRequest)
	return command.Reply{ID: tx.asked(s, owner, nil, ask.Asked).ID, Created: true}, nil
}
