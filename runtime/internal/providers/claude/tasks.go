package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxNews bounds the ends that are remembered. Past it, the oldest is forgotten.
const maxNews = 1024

// maxTasks is how many may be live at once. The ledger's own limit misses the shells, of which it is not told.
const maxTasks = 10_000

type task struct {
	id         string
	parent     string // the subagent that started it, if one did
	call       string // the tool call that did
	run        *run   // the one that it works for, at any depth; nil if none
	isAgent    bool
	background bool
	stopped    bool // by Reeve
	probed     bool // the next list of tasks answers a Probe
}

func (t *task) speaker() provider.Speaker { return provider.Speaker{Subagent: t.id} }

type taskStart struct {
	ID         string `json:"task_id"`
	Type       string `json:"task_type"`
	Title      string `json:"description"`
	Call       string `json:"tool_use_id"`
	Parent     string `json:"parent_task_id"`
	Background *bool  `json:"is_backgrounded"` // absent for a type that always is
}

func (c *codec) taskStarted(step *provider.Step, m taskStart) {
	if m.ID == "" || c.tasks[m.ID] != nil {
		return
	}
	if len(c.tasks) >= maxTasks {
		broken(step, "Claude has more than %d subagents and shells at once", maxTasks)
		return
	}
	t := &task{
		id: m.ID, call: m.Call, background: m.Background == nil || *m.Background,
		isAgent: m.Type == "local_agent" || m.Type == "local_workflow",
	}
	owner := c.ownerOf(t, m.Parent)
	if owner == mainAgent {
		t.run = c.run
	} else if owner != t.speaker() {
		t.parent = owner.Subagent
	}
	if parent := c.tasks[t.parent]; parent != nil {
		t.run = parent.run
	}
	c.tasks[t.id] = t
	switch {
	case t.isAgent:
		c.setBusy(step, c.busy || t.background)
		step.Emit(owner, provider.SubagentStarted{Ref: t.id, Title: m.Title})
	case t.run.wasInterrupted():
		c.stopTask(step, t)
	}
}

// ownerOf says who started a task. An agent that starts with no open call has been woken
// by the end of its own shell, and the latest run has nothing to do with it. It speaks for
// its earlier self, which makes it the session's, or stops it if that one was stopped.
func (c *codec) ownerOf(t *task, parent string) provider.Speaker {
	switch call := c.tools[t.call]; {
	case call != nil:
		return call.from
	case parent == "" && t.isAgent && t.background && t.call != "":
		return t.speaker()
	}
	return provider.Speaker{Subagent: parent}
}

type taskUpdate struct {
	ID    string `json:"task_id"`
	Patch struct {
		Background bool `json:"is_backgrounded"`
	} `json:"patch"`
}

// taskUpdated leaves a task's end to the notification, which follows it, and at times comes alone.
func (c *codec) taskUpdated(step *provider.Step, m taskUpdate) {
	if t := c.tasks[m.ID]; t != nil && m.Patch.Background {
		t.background = true
		c.setBusy(step, c.busy || t.isAgent)
	}
}

type taskEnd struct {
	ID      string `json:"task_id"`
	Status  string `json:"status"`
	Summary string `json:"summary"`
}

func (c *codec) taskEnded(step *provider.Step, m taskEnd) {
	t := c.tasks[m.ID]
	if t == nil {
		return
	}
	ended := provider.SubagentEnded{Status: record.Completed}
	switch m.Status {
	case "failed":
		ended = provider.SubagentEnded{Status: record.Failed, Error: m.Summary}
	case "stopped":
		ended.Status = record.Interrupted
	}
	// A shell's end goes to the agent that started it, and wakes nobody if it was stopped.
	// An agent's goes to its parent, or failing that to the main agent.
	if t.background && (t.isAgent && c.tasks[t.parent] == nil || t.parent == "" && m.Status != "stopped") {
		c.news = append(c.news[max(0, len(c.news)+1-maxNews):], t)
		c.setBusy(step, true)
	}
	c.endTask(step, t, ended)
}

func (c *codec) endTask(step *provider.Step, t *task, ended provider.SubagentEnded) {
	delete(c.tasks, t.id)
	if t.isAgent {
		c.forgetItems(t.speaker())
		step.Emit(t.speaker(), ended)
	}
	// Work that began while Claude was idle has left it so. If no turn follows, it will not say that again.
	if c.idle && c.busy {
		call(c, step, object{"subtype": "initialize"}, func(step *provider.Step, reply initialized, _ error) {
			if c.idle && reply.State == "idle" && !c.hasBackgroundAgent() {
				c.setBusy(step, false)
			}
		})
	}
}

func (c *codec) hasBackgroundAgent() bool {
	return slices.ContainsFunc(c.liveTasks(), func(t *task) bool { return t.isAgent && t.background })
}

// takeNews accounts for a turn that Claude begins, as it does one for each end that it has yet
// to hear of. Which end is not said, so a turn is provoked only if Reeve is behind them all.
func (c *codec) takeNews() (provoked bool) {
	if len(c.news) == 0 {
		return false
	}
	provoked = !slices.ContainsFunc(c.news, func(t *task) bool { return !t.stopped && !t.run.wasInterrupted() })
	c.news = slices.Delete(c.news, 0, 1)
	return provoked
}

// stopTask also ends an agent's shells and foreground agents, but not its background agents.
func (c *codec) stopTask(step *provider.Step, t *task) {
	if t == nil || t.stopped {
		return
	}
	t.stopped = true
	call(c, step, object{"subtype": "stop_task", "task_id": t.id}, func(step *provider.Step, _ struct{}, err error) {
		// Its end comes before this reply, unless it was already over and we missed that.
		if err == nil && c.tasks[t.id] == t {
			c.endTask(step, t, provider.SubagentEnded{Status: record.Interrupted})
		}
	})
}

// stopCommands ends the shells that an interrupt leaves. Those of a live subagent end when it is stopped.
func (c *codec) stopCommands(step *provider.Step, r *run) {
	for _, t := range c.liveTasks() {
		if t.run != r || t.isAgent || !t.background || c.tasks[t.parent] != nil {
			continue
		}
		if t.parent != "" { // it has completed, and the end of its shell would wake it
			c.tell(step, object{"subtype": "stop_task", "task_id": t.parent})
		}
		c.stopTask(step, t)
	}
}

// probe repeats initialize, whose reply is followed by a list of the background tasks.
// Nothing lists the others.
func (c *codec) probe(step *provider.Step, t *task) {
	if t != nil && t.background {
		call(c, step, object{"subtype": "initialize"}, func(_ *provider.Step, _ struct{}, err error) { t.probed = err == nil })
	}
}

type taskList struct {
	Tasks []listedTask `json:"tasks"`
}

type listedTask struct {
	ID string `json:"task_id"`
}

func (c *codec) tasksListed(step *provider.Step, m taskList) {
	for _, t := range c.liveTasks() {
		if !t.probed {
			continue
		}
		t.probed = false
		working := slices.Contains(m.Tasks, listedTask{t.id})
		step.Emit(t.speaker(), provider.Probed{Working: working})
		if !working { // this confirms a StopSubagent that crosses the answer
			c.endTask(step, t, provider.SubagentEnded{Status: record.Completed})
		}
	}
}

func (c *codec) liveTasks() []*task {
	return slices.SortedFunc(maps.Values(c.tasks), func(a, b *task) int { return cmp.Compare(a.id, b.id) })
}

// callReturned ends the foreground task of a call, in case its own end was missed.
func (c *codec) callReturned(step *provider.Step, call string, failed bool) {
	for _, t := range c.liveTasks() {
		if t.call != call || t.background {
			continue
		}
		ended := provider.SubagentEnded{Status: record.Completed}
		if failed {
			ended.Status = record.Failed
		}
		c.endTask(step, t, ended)
	}
}
