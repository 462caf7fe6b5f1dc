package codex

import (
	"fmt"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// A job is a command that has outlived its turn. Codex goes on reporting it under
// that turn's item, which the codec keeps open, with the job as its speaker.

// terminal is Codex's word for a running command.
type terminal struct {
	Item    string `json:"itemId"`
	Process string `json:"processId"`
}

type terminalsResult struct {
	Data []terminal `json:"data"`
}

// startJobs is for the end of a turn that Reeve has not stopped.
func (c *codec) startJobs(step *provider.Step, thread string) {
	for _, o := range c.itemsOf(thread) {
		unapproved := c.requests.Refs(func(r request) bool { return r.Thread == thread && r.Item == o.ID })
		if o.Type != "commandExecution" || o.refused || len(unapproved) > 0 {
			continue
		}
		from := c.speaker(o.origin)
		step.Emit(from, provider.ItemEnded{Ref: o.name(), Status: record.Done})
		c.refs++
		o.ref = c.refs
		o.announced = false
		o.job = "job-" + o.name()
		step.Emit(from, provider.SubagentStarted{Ref: o.job, Title: o.title(), Job: true})
	}
}

func (c *codec) job(ref string) *openItem {
	for _, o := range c.items {
		if o.job != "" && o.job == ref {
			return o
		}
	}
	return nil
}

func (c *codec) jobsOf(thread string) []*openItem {
	return c.itemsWhere(func(o *openItem) bool { return o.Thread == thread && o.job != "" })
}

// jobExited follows the completion of its item.
func (c *codec) jobExited(step *provider.Step, o *openItem) {
	ending := provider.SubagentEnded{Status: record.Completed}
	switch {
	case o.stopped:
		ending.Status = record.Interrupted
	case o.Status != "completed":
		ending = provider.SubagentEnded{Status: record.Failed, Error: fmt.Sprintf("it exited with status %d", o.ExitCode)}
	}
	step.Emit(c.speakerOf(o), ending)
}

// endJob is for one whose item may never complete.
func (c *codec) endJob(step *provider.Step, o *openItem, status record.Status) {
	if c.job(o.job) == o {
		c.endItem(step, o, record.Interrupted)
		step.Emit(c.speakerOf(o), provider.SubagentEnded{Status: status})
	}
}

// findProcess gives a job's process, or "" if that has ended. It gives nothing if Codex does not say.
func (c *codec) findProcess(step *provider.Step, o *openItem, found func(_ *provider.Step, process string)) {
	c.listTerminals(step, o.Thread, func(step *provider.Step, result terminalsResult, err error) {
		// Codex refuses for a subagent's thread that it has closed, whose commands it has then ended itself.
		if c.job(o.job) != o || err != nil && o.Thread == c.root {
			return
		}
		process := ""
		for _, t := range result.Data {
			if t.Item == o.ID {
				process = t.Process
			}
		}
		found(step, process)
	})
}

func (c *codec) probeJob(step *provider.Step, o *openItem) {
	c.findProcess(step, o, func(step *provider.Step, process string) {
		step.Emit(c.speakerOf(o), provider.Probed{Working: process != ""})
		if process == "" {
			c.endJob(step, o, record.Completed)
		}
	})
}

func (c *codec) stopJob(step *provider.Step, o *openItem) {
	if o.stopped {
		return
	}
	o.stopped = true
	c.findProcess(step, o, func(step *provider.Step, process string) {
		if process == "" {
			c.endJob(step, o, record.Interrupted)
			return
		}
		c.terminate(step, o.Thread, process, func(step *provider.Step, _ struct{}, err error) {
			if err == nil {
				c.endJob(step, o, record.Interrupted)
			}
		})
	})
}

// endCommands kills what an interrupt leaves running on a thread, but for its jobs, which are stopped singly.
// It is for the turn's end, when no more can start.
func (c *codec) endCommands(step *provider.Step, thread string) {
	check := func(step *provider.Step, _ struct{}, err error) {
		if err != nil && thread == c.root { // a subagent's may have been closed
			broken(step, "could not end the stopped run's commands: %v", err) // closing the session does
		}
	}
	jobs := c.jobsOf(thread)
	if len(jobs) == 0 {
		jsonrpc.Call(&c.peer, step, "thread/backgroundTerminals/clean", object{"threadId": thread}, check)
		return
	}
	c.listTerminals(step, thread, func(step *provider.Step, result terminalsResult, err error) {
		check(step, struct{}{}, err)
		for _, t := range result.Data {
			isJob := slices.ContainsFunc(jobs, func(o *openItem) bool { return o.ID == t.Item })
			if !isJob {
				c.terminate(step, thread, t.Process, check)
			}
		}
	})
}

func (c *codec) listTerminals(step *provider.Step, thread string, onReply func(*provider.Step, terminalsResult, error)) {
	jsonrpc.Call(&c.peer, step, "thread/backgroundTerminals/list", object{"threadId": thread}, onReply)
}

func (c *codec) terminate(step *provider.Step, thread, process string, onReply func(*provider.Step, struct{}, error)) {
	jsonrpc.Call(&c.peer, step, "thread/backgroundTerminals/terminate", object{"threadId": thread, "processId": process}, onReply)
}
