package sim

import (
	"slices"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a script can have a person do with worktrees and changes. It stands for the clerk, which has git do its part and then tells the ledger.

const transcript = "all that was said before the fork"

func defineReviewVerbs(define func(string, action)) {
	define("person opens THREAD in a worktree", func(w *world, m *move) bool {
		return w.create(record.CreateThread{Title: m.args[0], Cwd: usualDirectory, Isolation: record.IsolationWorktree}, worktreeFor(m.args[0]))
	})
	define("person forks thread as THREAD", func(w *world, m *move) bool {
		source := w.find(m, "thread")
		return source != nil && source.gone == 0 && w.create(record.CreateThread{Title: m.args[0], Cwd: usualDirectory}, w.forkOf(source, m.args[0]))
	})
	define("person undoes RUN", func(w *world, m *move) bool {
		s := w.find(m, m.args[0])
		if s == nil || !s.is(record.KindRun) || s.asRun.Changes.Files == 0 || !w.mayChangeFiles(w.disk.records[s.Thread]) {
			return false
		}
		// It edits a file of its own, by whose name the checkers know its news.
		dir, change := w.disk.records[s.Thread].asThread.Cwd, edit{file: "undo" + strconv.Itoa(len(w.person.orders))}
		undone := command.Undone{Run: s.ID, Before: w.checkpointOf(dir), Changes: changesOf([]edit{change})}
		w.edit(dir, change)
		undone.After = w.checkpointOf(dir)
		return w.report(s.Thread, undone)
	})
	inWorktree := func(pattern string, do func(w *world, thread *stored, m *move) bool) {
		define("person "+pattern, func(w *world, m *move) bool {
			thread := w.find(m, "thread")
			return thread != nil && thread.asThread.Worktree.Path != "" && do(w, thread, m)
		})
	}
	inWorktree("merges thread", func(w *world, thread *stored, _ *move) bool {
		name := "merge" + strconv.Itoa(len(w.person.orders))
		return w.mayChangeFiles(thread) && w.report(thread.ID, command.Merged{Into: name, Commit: name, Base: name})
	})
	inWorktree("merges thread into its parent", func(w *world, thread *stored, _ *move) bool {
		base := "copy" + strconv.Itoa(len(w.person.orders))
		return w.disk.parentOf(thread.ID) != "" && w.mayChangeFiles(thread) && w.report(thread.ID, command.Merged{Base: base})
	})
	inWorktree("sends RUN to resolve conflicts", func(w *world, thread *stored, m *move) bool {
		return w.give(thread.ID, command.Instruct{Prompt: m.args[0]})
	})
	inWorktree("prunes thread", func(w *world, thread *stored, _ *move) bool { return w.give(thread.ID, command.RetireWorktree{}) })
}

// mayChangeFiles is as the clerk sees it. The thread may be busy again before the ledger is told.
func (w *world) mayChangeFiles(thread *stored) bool {
	return w.daemon.serving() && thread.gone == 0 && thread.Status == record.Idle && !thread.asThread.Worktree.Removed
}

// report tells the ledger what the daemon has done to the files.
func (w *world) report(thread string, done command.Intent) bool {
	w.submit(command.Command{Thread: thread, Intent: done, Caller: command.Caller{Daemon: true}}, w.person.alone, func() {})
	return true
}

func worktreeFor(label string) command.Checkout {
	dir := worktreesDirectory + label
	return command.Checkout{Worktree: record.Worktree{Path: dir, Branch: label}, Cwd: dir}
}

func (w *world) forkOf(source *stored, label string) command.Checkout {
	checkout := worktreeFor(label)
	checkout.ForkOf = source.ID
	checkout.Inherited.Transcript = transcript
	for _, s := range slices.Backward(w.disk.thread(source.ID)) {
		if run := s.asRun; run.Position != "" {
			checkout.Inherited.Conversation = run.Conversation
			checkout.Inherited.Position = run.Position
			break
		}
	}
	return checkout
}

// archives reports whether a command archives its thread.
func (o *order) archives() bool {
	update, _ := o.Intent.(record.UpdateThread)
	return update.Archived != nil && *update.Archived || o.Intent == command.RetireWorktree{}
}
