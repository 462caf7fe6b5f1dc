package sim

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what a script can have a provider do.

var usualPlan = provider.Planned{Text: "A plan.", Steps: []record.Step{
	{Text: "read", Status: record.Completed}, {Text: "write", Status: record.Running}, {Text: "test", Status: record.Pending},
}}

const usualPlanAsText = "A plan.\n\n- [x] read\n- [>] write\n- [ ] test"

func defineProviderVerbs(define func(string, action)) {
	for _, v := range append(slices.Clip(vices), cannotFork, exitsOnForking, reportsNoCost) {
		define("provider "+string(v), func(w *world, _ *move) bool {
			w.vices[v] = true
			return true
		})
	}
	define("provider is mended", func(w *world, _ *move) bool {
		clear(w.vices)
		return true
	})
	running := func(pattern string, do func(*world, *process)) {
		define("provider "+pattern, func(w *world, m *move) bool {
			p := w.processOf(m)
			possible := p != nil && p.running()
			if possible {
				do(w, p)
			}
			return possible
		})
	}
	running("dies", func(w *world, p *process) {
		w.reach(deathWithOutputUnread, len(p.output) > 0)
		w.reach(deathWithReplyUnread, len(p.input)+len(p.piped) > 0)
		p.die()
	})
	running("writes an oversized line", func(_ *world, p *process) { p.agent.breakDown() })
	running("exceeds its limit", func(_ *world, p *process) { p.exceed() })
	running("stops reading", func(_ *world, p *process) { p.agent.deaf = true })
	running("prints garbage", func(_ *world, p *process) {
		p.print(garbage)
		p.agent.send(said{}) // and a line that means nothing
	})
}

// defineForSpeaker defines a step of "agent", or of the subagent that has the label.
func defineForSpeaker(define func(string, action), pattern string, do func(a *agent, by *subagent, args []string) bool) {
	define("SPEAKER "+pattern, func(w *world, m *move) bool {
		p, by := w.processOf(m), w.truth.subagents[m.args[0]]
		if by != nil {
			p = by.process
		} else if m.args[0] != "agent" {
			return false
		}
		return p != nil && p.running() && p.agent.ready && (by == nil || p.agent.subagent(by.ref) == by) && do(p.agent, by, m.args[1:])
	})
}

func defineSpeakerVerbs(define func(string, action)) {
	speaks := func(pattern string, do func(a *agent, by *subagent, args []string) bool) {
		defineForSpeaker(define, pattern, do)
	}
	does := func(pattern string, do func(a *agent, by *subagent, args []string)) {
		speaks(pattern, func(a *agent, by *subagent, args []string) bool {
			do(a, by, args)
			return true
		})
	}
	asks := func(pattern string, what func(args []string) deed) {
		does("asks REQUEST"+pattern, func(a *agent, by *subagent, args []string) { a.ask(args[0], by, a.speaker(by), what(args[1:])) })
	}
	asks("", func([]string) deed { return usualDeed(record.RequestCommand) })
	asks(" as a KIND", func(args []string) deed { return usualDeed(record.RequestKind(args[0])) })
	asks(" of a person", func([]string) deed {
		return deed{kind: record.RequestCommand, what: usualDeeds[record.RequestCommand], forPerson: true}
	})
	asks(" to run …", func(args []string) deed { return deed{kind: record.RequestCommand, what: args[0]} })
	asks(" to change …", func(args []string) deed { return deed{kind: record.RequestFileChange, what: args[0]} })
	asks(" to use TOOL", func(args []string) deed { return deed{kind: record.RequestTool, what: args[0]} })
	speaks("asks REQUEST under RUN", func(a *agent, by *subagent, args []string) bool {
		run := a.w.labelled[args[1]]
		possible := by == nil && run != nil && slices.Contains(a.runs, run.ID)
		if possible {
			a.ask(args[0], nil, provider.Speaker{Run: run.ID}, usualDeed(record.RequestCommand))
		}
		return possible
	})
	speaks("withdraws REQUEST", func(a *agent, _ *subagent, args []string) bool {
		r := a.w.truth.requests[args[0]]
		possible := r != nil && r.process == a.process && r.kind != record.RequestNetwork && !r.withdrawn && r.reply == ""
		if possible {
			a.withdraw(r)
		}
		return possible
	})
	does("leaves REQUEST in its reply", func(a *agent, by *subagent, args []string) {
		a.emit(by, provider.LeftQuestion{Questions: []record.Question{{ID: "colour", Text: args[0]}}})
	})
	does("speaks", func(a *agent, by *subagent, _ []string) { a.say(by, record.ItemMessage, 2, "") })
	does("floods", func(a *agent, by *subagent, _ []string) { a.say(by, record.ItemMessage, 60, "") })
	does("pauses", func(a *agent, by *subagent, _ []string) { a.endSpeech(by) })
	does("uses a tool", func(a *agent, by *subagent, _ []string) {
		a.endSpeech(by)
		a.say(by, record.ItemTool, 2, strings.Repeat("é", 300))
	})
	does("plans", func(a *agent, by *subagent, _ []string) { a.emit(by, usualPlan) })
	does("falls back to MODEL", func(a *agent, by *subagent, args []string) { a.emit(by, provider.FellBack{Model: args[0]}) })
	does("spawns SUBAGENT", func(a *agent, by *subagent, args []string) { a.spawn(args[0], args[0], by, false) })
	does("spawns SUBAGENT as a job", func(a *agent, by *subagent, args []string) { a.spawn(args[0], args[0], by, true) })
	speaks("restarts as SUBAGENT", func(a *agent, by *subagent, args []string) bool {
		possible := by != nil && !by.working && !by.lost
		if possible {
			a.w.reach(subagentRestarts, true)
			a.spawn(args[0], by.ref, nil, false)
		}
		return possible
	})
	speaks("begins a turn", func(a *agent, by *subagent, _ []string) bool {
		possible := by == nil && a.turn == ""
		if possible {
			a.beginTurn(false)
		}
		return possible
	})
	for word, status := range map[string]record.Status{"finishes": record.Completed, "fails": record.Failed, "gives up": record.Interrupted} {
		speaks(word, func(a *agent, by *subagent, _ []string) bool {
			switch {
			case by == nil && a.turn != "":
				a.endTurn(status)
			case by != nil && by.working:
				a.endSubagent(by, status)
			default:
				return false
			}
			return true
		})
	}
	speaks("finishes unannounced", func(_ *agent, by *subagent, _ []string) bool {
		possible := by != nil && by.working
		if possible {
			by.working = false
			by.lost = true
		}
		return possible
	})
}
