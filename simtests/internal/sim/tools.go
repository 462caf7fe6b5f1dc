package sim

import "github.com/reeve-runtime/reeve/actors/record"

// This file is what a script can have an agent do with Reeve's tools. A call does not
// travel with the provider's output, so it may overtake that, or come after a Stop.

func defineToolVerbs(define func(string, action)) {
	// A call is for the agent's own thread, or for the child of the task that its last word names.
	calls := func(pattern string, intent func(m *move, task record.Task) (thread string, _ record.Intent)) {
		define("agent "+pattern, func(w *world, m *move) bool {
			p := w.processOf(m)
			if p == nil || !p.running() || !p.agent.ready || w.disk.thread(p.launch.Thread) == nil {
				return false
			}
			task := record.Task{Header: record.Header{Thread: p.launch.Thread}}
			if m.verb.pattern[len(m.verb.pattern)-1] == "TASK" && m.names != m.args[len(m.args)-1] {
				named := w.labelled[m.args[len(m.args)-1]]
				if named == nil || !named.is(record.KindTask) || !w.disk.beneath(named.Thread, p.launch.Thread) {
					return false
				}
				task = named.current.(record.Task)
			}
			caller := record.Caller{Thread: p.launch.Thread, Session: p.launch.Session}
			for _, s := range w.disk.thread(caller.Thread) {
				if s.is(record.KindRun) && s.Status == record.Running {
					caller.Run = s.ID
				}
			}
			thread, what := intent(m, task)
			if thread == "" {
				thread = caller.Thread
			}
			return w.giveAs(caller, thread, what)
		})
	}
	for _, pattern := range []string{"delegates TASK", "delegates TASK for at most DURATION", "delegates TASK in mode MODE"} {
		calls(pattern, func(m *move, _ record.Task) (string, record.Intent) { return "", delegation(m) })
	}
	calls("cancels TASK", func(_ *move, k record.Task) (string, record.Intent) { return k.Thread, record.Stop{ID: k.ID} })
	calls("interrupts TASK", func(_ *move, k record.Task) (string, record.Intent) { return k.ChildThread, record.Interrupt{} })
	calls("reads TASK", func(_ *move, k record.Task) (string, record.Intent) { return "", record.Collect{Task: k.ID} })
	calls("sends RUN after TASK", func(m *move, k record.Task) (string, record.Intent) {
		return "", record.FollowUp{Child: k.ChildThread, Message: m.args[0]}
	})
	calls("leaves REQUEST", func(m *move, _ record.Task) (string, record.Intent) { return "", record.AskUser{Question: m.args[0]} })
}

func delegation(m *move) record.Delegate {
	d := record.Delegate{Provider: "simulated", Title: m.args[0], Task: m.args[0] + "-run", TimeoutSeconds: int(m.duration.Seconds())}
	if len(m.args) > 1 && m.duration == 0 {
		d.Mode = record.Mode(m.args[1])
	}
	return d
}
