package ledger

import (
	"fmt"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file takes a command to the file that has its topic.

// Do applies a command. Unless it creates its thread, the family must be loaded.
func (l *Ledger) Do(now Time, cmd command.Command) Outcome {
	if create, creates := cmd.Intent.(record.CreateThread); creates {
		created := l.addThread(record.Thread{Header: record.Header{ID: cmd.Thread, CreatedAt: now.Wall}, Worker: create.Worker})
		created.family.unaccepted = true
	}
	t := l.find(Place{cmd.Family, cmd.Thread})
	if t == nil || t.family.deleted {
		return Outcome{Err: record.NotFound.Errorf("there is no thread %s", cmd.Thread)}
	}
	switch f := t.family; {
	case l.mayTake(cmd) != nil:
		f.paused = f.paused || f.underived // one that has just been loaded for this is left as it was
	case f.paused:
		f.paused = false
		f.underived = true
	}
	tx := l.begin(now, t)
	reply, err := tx.do(cmd)
	outcome := tx.seal()
	outcome.Reply = reply
	outcome.Err = err
	if outcome.Commit != nil && err == nil && cmd.Idempotency.Key != "" {
		outcome.Commit.Receipt = &command.Receipt{Idempotency: cmd.Idempotency, Reply: reply}
	}
	return outcome
}

func (tx *tx) do(cmd command.Command) (command.Reply, error) {
	if err := tx.mayTake(cmd); err != nil {
		return command.Reply{}, err
	}
	caller, err := tx.checkCaller(cmd.Caller)
	if err != nil {
		return command.Reply{}, err
	}
	switch intent := cmd.Intent.(type) {
	case record.CreateThread:
		return command.Reply{ID: tx.thread.ID, Created: true}, tx.create(intent, cmd.Checkout)
	case record.UpdateThread:
		return command.Reply{ID: tx.thread.ID}, tx.update(intent)
	case command.DeleteThread:
		return command.Reply{ID: tx.thread.ID}, tx.delete(intent)
	case record.Send:
		return tx.send(intent)
	case command.Stop:
		tx.stop(intent)
		return command.Reply{ID: intent.ID}, nil
	case command.Resume:
		return command.Reply{ID: tx.thread.ID}, tx.resume()
	case record.Compact:
		return tx.compact(intent)
	case record.MarkRead:
		tx.markRead(intent.Run)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.HandOff:
		return tx.handOff()
	case command.TakeBack:
		tx.takeBack()
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Collect:
		tx.collect(intent.Task, "")
		return command.Reply{ID: intent.Task}, nil
	case command.Answer:
		return command.Reply{ID: intent.Request}, tx.answer(intent, caller)
	case record.Delegate:
		return tx.delegate(intent, caller, cmd.Checkout)
	case command.FollowUp:
		return tx.followUp(intent, caller)
	case command.Interrupt:
		tx.interrupt()
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Undone:
		return tx.undone(intent), nil
	case command.Merged:
		tx.merged(intent)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Fetched:
		tx.fetched(intent)
		return command.Reply{ID: tx.thread.ID}, nil
	case command.Instruct:
		return tx.instruct(intent)
	case command.RetireWorktree:
		return command.Reply{ID: tx.thread.ID}, tx.retireWorktree()
	case command.AskToChange:
		return tx.askToChange(intent, caller)
	case command.AskUser:
		return tx.askUser(intent)
	}
	panic(fmt.Sprintf("ledger: unknown intent %T", cmd.Intent))
}
