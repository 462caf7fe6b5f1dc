package ledger

import (
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// While a thread is outside, Reeve starts no agent for it. Two that wrote to one conversation would each lose the other's part.

func (tx *tx) handOff() (reply command.Reply, _ error) {
	t := tx.thread
	switch {
	case t.Worktree.Removed:
		return reply, t.prunedError()
	case t.Outside != "":
		return reply, t.outsideError()
	case t.busy():
		return reply, t.busyError()
	case t.task != nil:
		return reply, record.ThreadBusy.Errorf("thread %s is working for task %s: stop that, or wait until it has ended", t.Handle(), t.task.ID)
	case t.Conversation == "":
		return reply, record.Invalid.Errorf("thread %s has no conversation yet: send it a prompt first", t.Handle())
	}
	if t.session != nil {
		reply.ID = t.session.ID
	}
	tx.endSession(record.CauseIdle, "")
	tx.cancelRetry(record.CauseStopped)
	t.Outside = record.OutsideTerminal
	tx.markRead("")
	tx.touch(&t.Thread)
	return reply, nil
}

func (tx *tx) takeBack() {
	t := tx.thread
	switch t.Outside {
	case "":
		return
	case record.OutsideAgent:
		tx.stopThread() // its tasks were that agent's
	case record.OutsideTerminal:
		t.Context = record.Context{}
		tx.notice(t.ID, "The conversation is back from "+t.Provider+"'s own terminal. What was said there is not shown here, but the agent remembers it.")
	}
	t.Outside = ""
	tx.touch(&t.Thread)
}

func (t *thread) outsideError() error {
	who := "is open in " + t.Provider + "'s own terminal: leave that"
	if t.Outside == record.OutsideAgent {
		who = "belongs to an agent that runs outside Reeve: end that"
	}
	return record.ThreadBusy.Errorf("thread %s %s, or use 'reeve handoff --back %[1]s'", t.Handle(), who)
}
