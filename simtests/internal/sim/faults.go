package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

func defineFaultVerbs(define func(string, action)) {
	define("time passes DURATION", func(w *world, m *move) bool {
		if m.deadline.IsZero() {
			m.deadline = w.now.Add(m.duration)
		}
		busy := !w.quiet() || len(w.disk.queue) > 0
		isHurried := busy || w.daemon.stopped
		m.ongoing = !w.advance(m.deadline)
		if isHurried {
			w.hurriedAt = w.now
		}
		w.reach(timerRacesMail, m.ongoing && busy)
		return true
	})
	for pattern, paused := range map[string]bool{"daemon starts": false, "daemon starts paused": true} {
		define(pattern, func(w *world, _ *move) bool {
			down := w.daemon == nil || w.daemon.dead
			if down {
				w.startDaemon(paused)
			}
			return down
		})
	}
	define("daemon starts with COUNT slots", func(w *world, m *move) bool {
		w.daemon.exit(true)
		w.limits.MaxSessions, _ = strconv.Atoi(m.args[0]) // with none, nothing will run
		w.startDaemon(false)
		return true
	})
	define("daemon starts with a grace of DURATION", func(w *world, m *move) bool {
		w.daemon.exit(true)
		w.limits.DetachGrace = m.duration
		w.startDaemon(false)
		return true
	})
	define("machine sleeps for DURATION", func(w *world, m *move) bool {
		w.sleeping = true
		w.updateWorkers()
		w.sleep(m.duration)
		w.sleeping = false
		w.hurriedAt = w.now
		w.updateWorkers()
		return true
	})
	// A kernel does not change under a session.
	define("machine lacks Landlock", func(w *world, _ *move) bool {
		possible := w.ids[record.KindSession] == 0
		w.lacksLandlock = w.lacksLandlock || possible
		return possible
	})
	whileUp := func(pattern string, do func(*world, *daemon) bool) {
		define(pattern, func(w *world, _ *move) bool { return !w.daemon.dead && do(w, w.daemon) })
	}
	whileUp("daemon is killed", func(w *world, d *daemon) bool {
		queue := w.disk.queue
		w.reach(crashBeforeCommit, hasCommit(queue[w.disk.syncing+w.disk.synced:]))
		w.reach(crashDuringCommit, hasCommit(queue[:w.disk.syncing]))
		w.reach(crashAfterCommit, hasCommit(queue[:w.disk.synced]))
		w.reach(crashDuringRecovery, !d.ready && len(w.disk.queue) > 0)
		w.reach(crashDuringShutdown, d.closing)
		d.exit(true)
		return true
	})
	whileUp("daemon dies after its next commit", func(_ *world, d *daemon) bool {
		d.diesAfterCommit = true
		return true
	})
	whileUp("daemon shuts down", func(_ *world, d *daemon) bool {
		if d.ready {
			d.closing = true
			d.tree.Shutdown()
		}
		return d.ready
	})
	whileUp("daemon drains", func(_ *world, d *daemon) bool {
		if d.ready {
			d.draining = true
			d.drains++
			d.tree.Drain()
		}
		return d.ready
	})
	whileUp("daemon calls its drain off", func(w *world, d *daemon) bool {
		possible := d.ready && d.draining
		if possible {
			drains := d.drains
			d.tree.CancelDrain(func(inTime bool) {
				w.reach(drainCalledOff, inTime)
				d.draining = !inTime || d.drains > drains
			})
		}
		return possible
	})
	whileUp("daemon hands over", func(w *world, d *daemon) bool {
		if d.ready {
			d.leaving = true
			w.disk.adoptable = true
			d.tree.HandOver()
		}
		return d.ready
	})
	whileUp("daemon is paused", func(w *world, d *daemon) bool {
		d.stopped = true
		w.updateWorkers()
		return true
	})
	whileUp("daemon continues", func(w *world, d *daemon) bool {
		possible := d.stopped
		w.reach(daemonWasPaused, len(d.parked) > 0)
		if possible {
			d.resume()
		}
		return possible
	})
	whileUp("daemon audits", func(w *world, d *daemon) bool {
		if d.ready && w.person.alone {
			w.noteAudit()
		}
		if d.ready {
			d.audits++
			d.tree.Audit()
		}
		return d.ready
	})
	whileUp("rules panic", func(_ *world, d *daemon) bool {
		d.rulesPanics++
		d.rulesFaults++
		d.disturbed = true
		d.mayFail = d.mayFail || d.rulesFaults > 2 // recovery gives up after three
		return true
	})
	whileUp("disk fails a write", func(w *world, d *daemon) bool {
		w.disk.failWrite = true
		d.mayFail = true
		return true
	})
	whileUp("disk fails a read", func(w *world, d *daemon) bool {
		w.disk.failRead = true
		d.mayFail = true
		return true
	})
	define("disk is restored from its last backup", func(w *world, _ *move) bool {
		w.disk.restored = w.disk.restored || w.daemon.dead // that was made just as the daemon ended
		return w.daemon.dead
	})
	define("disk stalls", func(w *world, _ *move) bool {
		if !w.disk.stalled {
			w.disk.stalledAt = w.now
		}
		w.disk.stalled = true
		return true
	})
	define("disk resumes", func(w *world, _ *move) bool {
		w.reach(slowCommit, w.disk.stalled && hasCommit(w.disk.queue))
		if w.disk.stalled {
			w.disk.resumedAt = w.now
		}
		w.disk.stalled = false
		w.wake(&w.disk.writer)
		return true
	})
	define("log is pruned", func(w *world, _ *move) bool {
		w.disk.pruned = w.disk.seq()
		return true
	})
	define("actor of NODE panics", func(w *world, m *move) bool {
		node := m.args[0]
		if thread := w.find(m, "thread"); node == "alarm" && thread != nil && len(w.alarms()[thread.ID]) > 0 {
			w.reach(alarmPanics, true)
			node = w.alarms()[thread.ID][0].node
		}
		if target := w.find(m, node); target != nil {
			node = target.ID
		}
		for _, a := range slices.Backward(w.daemon.living()) {
			if nodeOf(a) == node {
				a.doom()
				return true
			}
		}
		return false
	})
}

// nodeOf returns the id of the record that an actor is for. A thread's actor is named for one start.
func nodeOf(a *simActor) string {
	id, _, _ := strings.Cut(a.node, "@")
	return id
}
