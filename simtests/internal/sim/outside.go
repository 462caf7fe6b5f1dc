package sim

import (
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a script can do with a thread that is outside. The outsider is an agent that Reeve does not run.

func defineOutsideVerbs(define func(string, action)) {
	define("person opens THREAD for an outsider", func(w *world, m *move) bool {
		return w.create(record.CreateThread{Title: m.args[0], Cwd: usualDirectory, Outside: true}, command.Checkout{})
	})
	for pattern, intent := range map[string]command.Intent{"hands thread off": command.HandOff{}, "takes thread back": command.TakeBack{}} {
		define("person "+pattern, func(w *world, m *move) bool {
			thread := w.find(m, "thread")
			return thread != nil && w.give(thread.ID, intent)
		})
	}

	// It may not know yet that its thread has been taken back.
	calls := func(pattern string, intent func(m *move, task record.Task) command.Intent) {
		define("outsider "+pattern, func(w *world, m *move) bool {
			thread := w.find(m, "thread")
			if thread == nil || thread.versions[0].record.(record.Thread).Outside == "" || !w.daemon.serving() {
				return false
			}
			var task record.Task
			if named := w.labelled[m.args[len(m.args)-1]]; named != nil {
				task, _ = named.current.(record.Task)
			}
			if m.verb.pattern[1] != "delegates" && task.Thread != thread.ID {
				return false
			}
			caller := command.Caller{Thread: thread.ID, Outside: true}
			w.submit(command.Command{Thread: thread.ID, Intent: intent(m, task), Caller: caller}, w.person.alone, func() {})
			return true
		})
	}
	for _, pattern := range []string{"delegates TASK", "delegates TASK in mode MODE"} {
		calls(pattern, func(m *move, _ record.Task) command.Intent { return delegation(m) })
	}
	calls("sends RUN after TASK", func(m *move, k record.Task) command.Intent {
		return command.FollowUp{Child: k.ChildThread, Message: m.args[0]}
	})
	calls("reads TASK", func(_ *move, k record.Task) command.Intent { return command.Collect{Task: k.ID} })
	calls("cancels TASK", func(_ *move, k record.Task) command.Intent { return command.Stop{ID: k.ID} })
}

// outsideOf says who has the thread that a record belongs to, or is.
func outsideOf(s *stored) record.Outside { return s.home.asThread.Outside }
