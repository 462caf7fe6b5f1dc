package inbox

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
)

// This file has the commands on a thread that a key asks for, and Enter confirms.

// confirmation is bound to the thread that it names, whatever is selected by then.
type confirmation struct {
	thread, question, done string
	do                     func(ctx context.Context) error
}

// mayAsk reports whether the selected thread offers an action, and otherwise says why not.
func (d *desk) mayAsk(action record.Action, otherwise string) bool {
	if !d.hasThread() || !d.isLive() {
		return false
	}
	if !lookup.Offers(d.thread, action) {
		d.refuseKey(otherwise)
	}
	return lookup.Offers(d.thread, action)
}

func (d *desk) askToStop() {
	const nothing = "It has nothing to stop."
	id, name := d.thread.ID, deskName(d.thread)
	switch isAllBeneath := !lookup.Offers(d.thread, record.ActionStop); {
	case isAllBeneath && d.mayAsk(record.ActionStopAll, nothing):
		d.confirming = &confirmation{id, "Stop what was begun beneath " + name + "?", "Stopped all beneath " + name + ".", func(ctx context.Context) error {
			_, err := d.daemon.StopAll(ctx, id)
			return err
		}}
	case !isAllBeneath && d.mayAsk(record.ActionStop, nothing):
		d.confirming = &confirmation{id, "Stop " + name + ", with its queue and tasks?", "Stopped " + name + ".", func(ctx context.Context) error {
			_, err := d.daemon.Stop(ctx, id)
			return err
		}}
	}
}

func (d *desk) askToResume() {
	id, name := d.thread.ID, deskName(d.thread)
	if d.mayAsk(record.ActionResume, "It has nothing held that can be resumed.") {
		d.confirming = &confirmation{id, "Start what is held on " + name + "?", "Resumed " + name + ".", func(ctx context.Context) error {
			_, err := d.daemon.Resume(ctx, id)
			return err
		}}
	}
}

func (d *desk) askToArchive() {
	id, name := d.thread.ID, deskName(d.thread)
	question := "Archive " + name + "?"
	if d.thread.Status != record.Idle {
		question = "Stop and archive " + name + "?"
	}
	if d.mayAsk(record.ActionArchive, "It cannot be archived now.") {
		d.confirming = &confirmation{id, question, "Archived. To undo: reeve archive --undo " + id, func(ctx context.Context) error {
			_, err := d.daemon.UpdateThread(ctx, id, record.UpdateThread{Archived: new(true)})
			return err
		}}
	}
}

// pressConfirmation takes any key but Enter for a no, since that is how a word that began with a command's letter goes on.
func (d *desk) pressConfirmation(key tea.KeyPressMsg) {
	asked := d.confirming
	d.confirming = nil
	switch key.String() {
	case "esc":
	case "enter":
		if !d.isLive() {
			return
		}
		d.call(func(ctx context.Context) sequel {
			if err := asked.do(ctx); err != nil {
				return func() { d.warn(err.Error()) }
			}
			if workers := delay.UnheardStop(ctx, d.daemon, record.Header{ID: asked.thread}); len(workers) > 0 {
				return func() { d.warn(delay.UnheardWords(workers[0])) }
			}
			return func() { d.tell(asked.done) }
		})
	default:
		d.refuseKey("Nothing was done: only Enter confirms.")
	}
}
