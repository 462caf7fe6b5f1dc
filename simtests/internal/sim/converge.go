package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxRounds bounds winding down: each round ends at least one turn, or one wait.
const maxRounds = 400

// converge stops all faults and lets every agent finish. All must then end by itself, and leave nothing behind.
func (w *world) converge() {
	if w.failed() {
		return
	}
	w.tracef("# The script is over: faults stop, and all is left to finish.")
	w.windingDown = true
	w.daemon.rulesPanics = 0
	w.daemon.diesAfterCommit = false
	w.disk.failRead = false
	w.disk.failWrite = false
	clear(w.vices)
	w.files.programs = 0
	w.checkouts.failsNext = false
	w.resumeGit()
	w.daemon.resume()
	w.mendWorkers()
	for _, p := range w.processes {
		p.codec.trapped = p.codec.panicked
		p.shim.resume()
	}
	if w.disk.stalled {
		w.perform("disk resumes")
	}
	w.perform("time passes 0s", "daemon audits")
	for round := 0; !w.failed() && w.windDown(); round++ {
		w.require(round < maxRounds, "everything ends", "it is still going after %d rounds", round)
	}
	for _, s := range w.disk.all {
		w.require(!s.open() && (s.gone != 0 || !s.is(record.KindSession) || !s.live), "everything ends", "%s is left", s)
	}
	for _, p := range w.processes {
		w.require(p.gone && !p.shim.listed, "no process is leaked", "that of %s is left", p.launch.Session)
	}
	w.checkMessages()
	w.checkResults()
	w.checkBrackets()
	for _, c := range w.clients {
		c.stalled = false
		w.perform("client " + c.label + " reconnects")
	}

	// Every slot must be free again.
	w.fillSlots(record.LocalWorker, w.limits.MaxSessions)
	for _, k := range w.workers {
		w.fillSlots(k.name, k.offer.Slots)
	}
	w.perform("daemon shuts down", "expect daemon down")
	w.require(len(w.timers) == 0, "no timer is leaked", "%d are left", len(w.timers))
}

func (w *world) fillSlots(machine string, slots int) {
	for i := range slots {
		label := fmt.Sprintf("last-%s-%d", machine, i)
		w.perform("person opens "+label+" at "+machine, fmt.Sprintf("person sends %s-run on %[1]s", label), "expect "+label+"-run running")
	}
}

func (w *world) mendWorkers() {
	for _, k := range w.workers {
		k.running = true
		k.paused = false
		k.cutUp = false
		k.cutDown = false
		k.wakeUp()
		k.update()
	}
}

// restoreWorker puts one back in service, or has its strays ended, and reports whether there was any to see to.
func (w *world) restoreWorker() bool {
	needsAudit := func(s *simShim) bool { return w.isStray(s.process) && (!s.process.closed || len(w.timers) == 0) }
	for _, k := range w.workers {
		switch {
		case k.row == nil && w.daemon.reaches(k):
			w.perform("time passes " + dismissalWait.String())
		case k.row == nil:
			w.perform("person adds worker " + k.name)
		case k.row != nil && k.row.Draining:
			w.perform("person calls the drain of " + k.name + " off")
		case slices.ContainsFunc(k.shims(), needsAudit):
			w.perform("daemon audits")
		default:
			continue
		}
		return true
	}
	return false
}

// windDown does one thing towards the end, and reports whether there was any to do.
func (w *world) windDown() bool {
	if w.daemon.dead || w.daemon.paused {
		w.perform("daemon is killed", "daemon starts")
		return true
	}
	if w.restoreWorker() || !w.daemon.closing && !w.daemon.draining && w.liftBar() {
		return true
	}
	for _, p := range w.processes {
		if p.setup.state == setupRunning && !p.closed {
			w.perform("setup succeeds on " + w.name(p.launch.Thread))
			return true
		}
		if !p.running() || p.closed {
			continue
		}
		if p.agent.deaf {
			p.agent.deaf = false
			w.wake(&p.writer)
			w.perform("time passes 0s")
			return true
		}
		if p.agent.turn != "" {
			w.perform("agent finishes on " + w.name(p.launch.Thread))
			return true
		}
		for _, s := range p.agent.subagents {
			if s.working {
				w.perform(s.label + " finishes")
				return true
			}
		}
	}
	if i := slices.IndexFunc(w.disk.all, func(s *stored) bool {
		return s.open() && s.is(record.KindRequest) && (!w.daemon.draining || !s.isQuestion())
	}); i >= 0 && !w.daemon.closing {
		w.perform("person denies " + w.disk.all[i].label)
		return true
	}
	if i := slices.IndexFunc(w.disk.all, func(s *stored) bool {
		task := s.asTask
		return s.gone == 0 && (task.WakeError != "" || s.asRun.HeldBy != "") && s.home.Status == record.Idle && w.timeOfRetry(s.Thread).IsZero()
	}); i >= 0 && !w.daemon.closing && !w.daemon.draining {
		w.perform("person resumes thread on " + w.name(w.disk.all[i].Thread))
		return true
	}
	if len(w.timers) > 0 {
		w.perform("time passes " + (w.timers[0].at.Sub(w.now) + time.Second).String())
		return true
	}
	return w.daemon.closing || w.daemon.draining
}

// liftBar lifts one budget or takes one thread back, and reports whether there was any.
func (w *world) liftBar() bool {
	for _, s := range w.disk.all {
		switch thread := s.asThread; {
		case s.gone != 0:
		case thread.Budget != record.Budget{}:
			w.perform("person lifts the budget on " + s.label)
			return true
		case thread.Outside != "":
			w.perform("person takes thread back on " + s.label)
			return true
		}
	}
	return false
}

// checkMessages holds once all has ended: what was sent reached an agent once, or shows why it did not.
func (w *world) checkMessages() {
	for _, o := range w.person.orders {
		var send record.Send
		switch intent := o.Intent.(type) {
		case record.Send:
			send = intent
		case record.Delegate:
			send.Prompt = intent.Task
		case record.Compact:
			send.Prompt = intent.Instructions
		case command.Instruct:
			send.Prompt = intent.Prompt
		case command.FollowUp:
			send.Prompt = intent.Message
		default:
			continue
		}
		heard, s := w.truth.heard[send.Prompt], w.labelled[send.Prompt]
		w.require(heard <= 1, "a message reaches an agent once", "%s did %d times", send.Prompt, heard)
		if !o.replied || o.err != nil {
			continue
		}
		excused := cutOff(s.Header) || s.is(record.KindItem) && cutOff(w.ownerOf(s).Header) || s.gone != 0
		w.require(heard == 1 || excused, "no message is lost", "%s reached no agent", s)
	}
}
