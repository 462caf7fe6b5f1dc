package codex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// subagent is a thread that Codex spawned. Each of its turns is announced as one
// subagent, and only that turn ends it: what its parent's items say of it is
// out of date or missing.
type subagent struct {
	thread string
	parent string // the thread that hears of its end
	title  string
	giver  origin // the turn that last gave it work
	run    *run   // that its work stems from; nil if that is not known
	turn   *turn  // its latest
	tokens int64  // its thread's count so far

	working      bool // announced, and not ended
	stopped      bool
	waitReleased bool
}

func (s *subagent) speaker() provider.Speaker { return provider.Speaker{Subagent: s.thread} }

func (c *codec) subagent(thread string) *subagent {
	for _, s := range slices.Backward(c.subagents) {
		if s.thread == thread {
			return s
		}
	}
	return nil
}

// addSubagent forgets the oldest one that is over, to make room. If that works again, it is an unowned thread.
func (c *codec) addSubagent(s *subagent) *subagent {
	if len(c.subagents) >= maxHistory {
		if i := slices.IndexFunc(c.subagents, func(old *subagent) bool { return !old.working }); i >= 0 {
			c.subagents = slices.Delete(c.subagents, i, i+1)
		}
	}
	c.subagents = append(c.subagents, s)
	return s
}

// collaborate reads the items by which one thread gives another work, in both versions of the protocol.
func (c *codec) collaborate(step *provider.Step, params itemParams) {
	switch i := params.Item; {
	case i.Type == "subAgentActivity" && (i.Activity == "started" || i.Activity == "interacted"):
		c.noteGiver(step, params.origin, i.AgentThread, taskName(i.AgentPath), i.Activity == "started")
	case i.Type == "collabAgentToolCall" && (i.Tool == "spawnAgent" || i.Tool == "sendInput"):
		for _, thread := range i.Receivers {
			c.noteGiver(step, params.origin, thread, firstLine(i.Prompt), i.Tool == "spawnAgent")
		}
	}
}

func taskName(agentPath string) string {
	_, name := path.Split(agentPath)
	return name
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// noteGiver notes who gave a thread work. A spawn is announced at once, since the giver
// may finish before the thread starts. A later message need not start it at all.
func (c *codec) noteGiver(step *provider.Step, giver origin, thread, title string, spawned bool) {
	s := c.subagent(thread)
	if thread == "" || thread == c.root || spawned && s != nil {
		return
	}
	if s == nil {
		s = c.addSubagent(&subagent{thread: thread, parent: giver.Thread})
	}
	s.giver = giver
	s.title = cmp.Or(title, s.title, "subagent")
	s.run = c.runOf(giver.Turn)
	if above := c.subagent(giver.Thread); above != nil {
		s.run = above.run
	}
	if spawned {
		c.announceSubagent(step, s)
	}
	c.replay(step, thread)
}

func (c *codec) announceSubagent(step *provider.Step, s *subagent) {
	s.working = true
	s.stopped = false
	s.waitReleased = false
	step.Emit(c.speaker(s.giver), provider.SubagentStarted{Ref: s.thread, Title: s.title})
}

func (c *codec) subagentTurnStarted(step *provider.Step, params turnParams) {
	s := c.subagent(params.Thread)
	if s == nil {
		c.identify(step, params)
		return
	}
	if !s.working {
		// The item that gave this work may be yet to come, and the last giver another run's.
		if r := c.runOf(params.Turn.RootTurn); r != nil && r != s.run {
			s.giver = origin{Thread: c.root, Turn: params.Turn.RootTurn}
			s.run = r
		}
		c.announceSubagent(step, s)
	}
	s.turn = &turn{origin: origin{Thread: s.thread, Turn: params.Turn.ID}}
	c.active[s.thread] = s.turn
	c.interruptSubagent(step, s)
}

func (c *codec) subagentTurnCompleted(step *provider.Step, params turnParams) {
	s := c.subagent(params.Thread)
	t := c.active[params.Thread]
	// A turn may fail before it starts.
	if s != nil && s.working && (t == nil || t.Turn == params.Turn.ID) {
		c.endSubagent(step, s, params.ending(t))
	}
}

func (c *codec) endSubagent(step *provider.Step, s *subagent, ending provider.TurnEnded) {
	s.working = false
	delete(c.active, s.thread)
	if !s.stopped {
		c.startJobs(step, s.thread)
	}
	c.abandonItems(step, s.thread, ending.Status)
	step.Emit(s.speaker(), provider.SubagentEnded{Status: ending.Status, Error: ending.Error})
	c.withdrawAll(step, s.thread)
	if s.stopped {
		c.endCommands(step, s.thread)
		c.releaseWaits(step)
	}
}

func (c *codec) stopSubagent(step *provider.Step, ref string) {
	switch s, job := c.subagent(ref), c.job(ref); {
	case job != nil:
		c.stopJob(step, job)
	case s == nil:
	case s.working:
		s.stopped = true
		c.interruptSubagent(step, s)
	default:
		for _, o := range c.jobsOf(s.thread) { // the Stop crossed their announcement
			c.stopJob(step, o)
		}
	}
}

// interruptSubagent waits for the turn to start, as for the root thread. A refusal
// means that the turn is over, and its end may have been lost.
func (c *codec) interruptSubagent(step *provider.Step, s *subagent) {
	t := c.active[s.thread]
	if !s.stopped || t == nil || t.interrupted {
		return
	}
	t.interrupted = true
	jsonrpc.Call(&c.peer, step, "turn/interrupt", object{"threadId": t.Thread, "turnId": t.Turn}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil && c.active[s.thread] == t {
			c.probe(step, s.thread)
		}
	})
}

// probe says nothing of a thread whose turn has yet to start, which Codex calls idle too.
func (c *codec) probe(step *provider.Step, thread string) {
	s := c.subagent(thread)
	t := c.active[thread]
	job := c.job(thread)
	if job != nil {
		c.probeJob(step, job)
	}
	if s == nil || t == nil {
		return
	}
	c.readThread(step, thread, func(step *provider.Step, info threadInfo, err error) {
		if err != nil || c.active[thread] != t {
			return
		}
		working := !slices.Contains([]string{"idle", "notLoaded", "systemError"}, info.Status.Type)
		step.Emit(s.speaker(), provider.Probed{Working: working})
		if !working {
			c.endSubagent(step, s, provider.TurnEnded{Status: record.Completed}) // a Stop may be on its way, and needs this
		}
	})
}

// threadInfo is what thread/read says.
type threadInfo struct {
	Parent  string `json:"parentThreadId"`
	Preview string `json:"preview"`
	Name    string `json:"agentNickname"`
	Status  struct {
		Type string `json:"type"`
	} `json:"status"`
}

func (c *codec) readThread(step *provider.Step, thread string, onReply func(*provider.Step, threadInfo, error)) {
	type result struct {
		Thread threadInfo `json:"thread"`
	}
	jsonrpc.Call(&c.peer, step, "thread/read", object{"threadId": thread}, func(step *provider.Step, r result, err error) {
		onReply(step, r.Thread, err)
	})
}
