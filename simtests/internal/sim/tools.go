package sim

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file is what a script can have an agent do with Reeve's tools. A call reaches the
// shim by another road than the provider's output, so it may overtake that, or come after a Stop.

// toolCall is the truth about one call. On the link, it is named by its place in the world's list.
type toolCall struct {
	process *process
	thread  string
	intent  command.Intent
	race    int // in which it was made
	over    bool
}

// readResult is the intent of a call that only reads.
type readResult struct{ task string }

// mergeFiles is a call of merge_task, before the clerk has described its change.
type mergeFiles struct{ label, files string }

func (p *process) askToMerge(merge mergeFiles) command.AskToChange {
	r := &asking{
		made: made{label: merge.label, process: p, offWire: true}, isMerge: true,
		deed: deed{kind: record.RequestFileChange, what: merge.files, dir: p.launch.Cwd},
	}
	p.mergeRequests = append(p.mergeRequests, r)
	p.w.truth.requests[r.label] = r
	return command.AskToChange{Asked: r.askedByReeve(r.label)}
}

func (c *toolCall) answer(reply shim.Reply) {
	c.over = true
	if read, reads := c.intent.(readResult); reads && len(reply.Content) > 0 {
		c.process.agent.resultsRead = append(c.process.agent.resultsRead, read.task)
	}
}

// Call does what the daemon's tools and its clerk do.
func (d *daemon) Call(caller command.Caller, call link.Call, done func(link.Result)) (cancel func()) {
	d.springTrap()
	d.later(func() { d.serve(caller, call, done) })
	return func() {}
}

func (d *daemon) serve(caller command.Caller, call link.Call, done func(link.Result)) {
	w, result := d.w, link.Result{Call: call.Number}
	i, _ := strconv.Atoi(call.Tool) // it was made from a number
	c, key := w.calls[i], caller.Session+"/"+strconv.FormatUint(call.Number, 10)
	_, repeated := w.truth.receipts[key]
	underWay := slices.IndexFunc(w.person.orders, func(o *order) bool { return o.daemon == d && o.Idempotency.Key == key && !o.replied })
	switch read, reads := c.intent.(readResult); {
	case reads:
		if task := w.disk.records[read.task].current.(record.Task); task.Delivery == record.Owed && task.Thread == caller.Thread {
			result.Task = task.ID
			result.Content = json.RawMessage("true")
		}
		done(result)
	case underWay >= 0:
		o := w.person.orders[underWay]
		o.then = append(o.then, func() { done(result) })
	case repeated:
		w.reach(callRepeated, true)
		done(result)
	default:
		cmd := command.Command{Thread: c.thread, Intent: c.intent, Caller: caller, Idempotency: command.Idempotency{Key: key}}
		w.submit(cmd, w.person.alone && c.race == w.races, func() { done(result) })
	}
}

func defineToolVerbs(define func(string, action)) {
	// A call is for the agent's own thread, or for the child of the task that its last word names.
	calls := func(pattern string, intent func(m *move, task record.Task) (thread string, _ command.Intent)) {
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
			thread, what := intent(m, task)
			if merge, merges := what.(mergeFiles); merges {
				what = p.askToMerge(merge)
			}
			w.reach(callInGap, w.daemon.dead && !p.closed)
			w.calls = append(w.calls, &toolCall{process: p, thread: cmp.Or(thread, p.launch.Thread), intent: what, race: w.races})
			p.shim.step(shim.Called{Caller: shim.CallerID(len(w.calls)), Tool: strconv.Itoa(len(w.calls) - 1)})
			return true
		})
	}
	for _, pattern := range []string{"delegates TASK", "delegates TASK for at most DURATION", "delegates TASK in mode MODE"} {
		calls(pattern, func(m *move, _ record.Task) (string, command.Intent) { return "", delegation(m) })
	}
	for _, where := range placements {
		calls("delegates TASK"+where, func(m *move, _ record.Task) (string, command.Intent) { return "", delegation(m) })
	}
	calls("delegates TASK in a worktree", func(m *move, _ record.Task) (string, command.Intent) {
		d := delegation(m)
		d.Isolation = record.IsolationWorktree
		return "", d
	})
	calls("asks REQUEST to merge …", func(m *move, _ record.Task) (string, command.Intent) { return "", mergeFiles{m.args[0], m.args[1]} })
	calls("cancels TASK", func(_ *move, k record.Task) (string, command.Intent) { return k.Thread, command.Stop{ID: k.ID} })
	calls("interrupts TASK", func(_ *move, k record.Task) (string, command.Intent) { return k.ChildThread, command.Interrupt{} })
	calls("reads TASK", func(_ *move, k record.Task) (string, command.Intent) { return "", readResult{k.ID} })
	calls("sends RUN after TASK", func(m *move, k record.Task) (string, command.Intent) {
		return "", command.FollowUp{Child: k.ChildThread, Message: m.args[0]}
	})
	calls("leaves REQUEST", func(m *move, _ record.Task) (string, command.Intent) { return "", command.AskUser{Question: m.args[0]} })
	define("agent gives up its call", func(w *world, m *move) bool {
		p := w.processOf(m)
		i := slices.IndexFunc(w.calls, func(c *toolCall) bool { return c.process == p && !c.over })
		if i < 0 || p.shim.paused {
			return false
		}
		w.calls[i].over = true
		p.shim.step(shim.HungUp{Caller: shim.CallerID(i + 1)})
		return true
	})
}

func delegation(m *move) record.Delegate {
	d := record.Delegate{Provider: simulated, Title: m.args[0], Task: m.args[0] + "-run", TimeoutSeconds: int(m.duration.Seconds())}
	if isPlaced(m) {
		d.Placement, d.Mode = placementIn(m)
	} else if len(m.args) > 1 && m.duration == 0 {
		d.Mode = record.Mode(m.args[1])
	}
	return d
}
