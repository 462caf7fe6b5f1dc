package sim

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is how a script says where work is to run. It stands for the clerk, but lets through
// work for a worker that is away, since one can leave just as the clerk has looked.

const simulated = "simulated"

// placementIn reads "WORKER", "WORKER with the label LABEL" or "WORKER in mode MODE" from a step that has a label before those.
func placementIn(m *move) (placement record.Placement, mode record.Mode) {
	placement.Worker = m.args[1]
	switch m.verb.pattern[len(m.verb.pattern)-1] {
	case "LABEL":
		placement.Labels = m.args[2:]
	case "MODE":
		mode = record.Mode(m.args[2])
	}
	return placement, mode
}

var placements = []string{" at WORKER", " at WORKER with the label LABEL", " at WORKER in mode MODE"}

func definePlacementVerbs(define func(string, action)) {
	for _, where := range placements {
		define("person opens THREAD"+where, func(w *world, m *move) bool {
			thread := record.CreateThread{Title: m.args[0], Cwd: usualDirectory}
			thread.Placement, thread.Mode = placementIn(m)
			thread.Worker = either(thread.Worker == record.LocalWorker, "", thread.Worker)
			return w.create(thread, command.Checkout{})
		})
		define("person delegates TASK"+where, func(w *world, m *move) bool {
			thread := w.find(m, "thread")
			return thread != nil && w.give(thread.ID, delegation(m))
		})
	}
}

func isPlaced(m *move) bool { return slices.Contains(m.verb.pattern, "WORKER") }

// place has the ledger choose a worker, if a command leaves that to it, and then sends the command on.
func (w *world) place(o *order, send func()) {
	create, _ := o.Intent.(record.CreateThread)
	delegate, delegates := o.Intent.(record.Delegate)
	if create.Worker != record.AutoWorker && delegate.Worker != record.AutoWorker {
		send()
		return
	}
	needs := command.Needs{Provider: simulated, Labels: slices.Concat(create.Labels, delegate.Labels), Mode: create.Mode + delegate.Mode, FreeSlot: delegates}
	o.daemon.tree.ChooseWorker(needs, func(name string, err error) {
		if o.daemon.dead {
			return
		}
		w.tracef("    auto picks %q: %v", name, err)
		w.checkChoice(o, needs, name)
		if err != nil {
			o.Family = "" // which has heard nothing of it
			w.takeReply(o, command.Reply{}, err)
			return
		}
		create.Worker = name
		delegate.Worker = name
		o.Intent = either[command.Intent](delegates, delegate, create)
		o.daemon.later(send)
	})
}

// machineOf names the worker of a thread, or gives "".
func (w *world) machineOf(thread string) string {
	return w.disk.records[thread].asThread.Worker
}

// targetOf names the machine to which a command would give a new thread or task.
func (w *world) targetOf(o *order) (machine string, isNewWork bool) {
	switch intent := o.Intent.(type) {
	case record.CreateThread:
		return intent.Worker, true
	case record.Delegate:
		if intent.Worker == "" {
			return w.machineOf(o.Thread), true
		}
		return either(intent.Worker == record.LocalWorker, "", intent.Worker), true
	case command.FollowUp:
		return w.machineOf(intent.Child), true
	}
	return "", false
}
