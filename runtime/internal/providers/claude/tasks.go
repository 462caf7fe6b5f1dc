package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// maxNews bounds the ends that are remembered. Past it, the oldest is forgotten.
const maxNews = 1024

// maxTasks is how many may be live at once. The ledger's own limit misses those of which it is not told.
const maxTasks = 10_000

type task struct {
	id         string
	parent     string // the subagent that started it, if one did
	call       string // the tool call that did
	owner      provider.Speaker
	title      string
	run        *run // the one that it works for, at any depth; nil if none
	isAgent    bool
	background bool
	ambient    bool // it is Claude's own housekeeping
	ofCommand  bool // no call started it, or the one that it works for
	stopped    bool // by Reeve
	probed     bool // the next list of tasks answers a Probe

	messageID string // an agent's latest
	message   tokens
}

func (t *task) speaker() provider.Speaker { return provider.Speaker{Subagent: t.id} }

// hasSpent says that it is an agent which has called the model. The stream has only a part of what that cost.
func (t *task) hasSpent() bool { return t != nil && t.message != tokens{} }

// isJob says that it is a shell, a monitor or the like, which no call waits for.
func (t *task) isJob() bool { return !t.isAgent && t.background && !t.ambient }

type taskStart struct {
	ID         string `json:"task_id"`
	Type       string `json:"task_type"`
	Title      string `json:"description"`
	Call       string `json:"tool_use_id"`
	Parent     string `json:"parent_task_id"`
	Background *bool  `json:"is_backgrounded"` // absent for a type that always is
	Ambient    bool   `json:"ambient"`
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
		id: m.ID, call: m.Call, title: m.Title, background: m.Background == nil || *m.Background, ambient: m.Ambient,
		isAgent: m.Type == "local_agent" || m.Type == "local_workflow",
	}
	t.owner = c.ownerOf(t, m.Parent)
	if t.owner == mainAgent {
		t.run = c.run
	} else if t.owner != t.speaker() {
		t.parent = t.owner.Subagent
	}
	t.ofCommand = m.Call == ""
	if parent := c.tasks[cmp.Or(m.Parent, t.parent)]; parent != nil {
		t.ofCommand = parent.ofCommand
	}
	if parent := c.tasks[t.parent]; parent != nil {
		t.run = parent.run
	}
	c.tasks[t.id] = t
	c.announceTask(step, t)
	if !t.isAgent && t.run.wasInterrupted() {
		c.stopTask(step, t)
	}
}

func (c *codec) announceTask(step *provider.Step, t *task) {
	c.setBusy(step, c.busy || t.isAgent && t.background)
	if t.isAgent || t.isJob() {
		step.Emit(t.owner, provider.SubagentStarted{Ref: t.id, Title: t.title, Job: t.isJob()})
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
	t := c.tasks[m.ID]
	if t == nil || t.background || !m.Patch.Background {
		return
	}
	t.background = true
	if t.isAgent {
		c.setBusy(step, true)
	} else {
		c.announceTask(step, t)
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
		c.news = wire.AppendLatest(c.news, t, maxNews)
		c.setBusy(step, true)
	}
	if t.isJob() && m.Status != "stopped" {
		c.jobEnded = true
		c.setBusy(step, true)
	}
	c.endTask(step, t, ended)
	if t.hasSpent() {
		c.refreshTotals(step, t)
	}
}

func (c *codec) endTask(step *provider.Step, t *task, ended provider.SubagentEnded) {
	delete(c.tasks, t.id)
	if t.isAgent || t.isJob() {
		c.forgetItems(t.speaker())
		step.Emit(t.speaker(), ended)
	}
	if c.idle && c.busy { // work that began while Claude was idle has left it so
		c.confirmIdle(step)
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

// stopSubagent is for a job too. The end of a finished agent's last job would wake it, unless it is stopped first.
func (c *codec) stopSubagent(step *provider.Step, t *task) {
	if t == nil || t.stopped {
		return
	}
	isSibling := func(other *task) bool { return other != t && other.parent == t.parent && !other.stopped }
	if t.isJob() && t.parent != "" && c.tasks[t.parent] == nil && !slices.ContainsFunc(c.liveTasks(), isSibling) {
		c.tell(step, object{"subtype": "stop_task", "task_id": t.parent})
	}
	c.stopTask(step, t)
}

// stopTask also ends an agent's shells and foreground agents, but not its background agents.
func (c *codec) stopTask(step *provider.Step, t *task) {
	if t.stopped {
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
