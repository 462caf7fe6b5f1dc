package sim

import (
	"strconv"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file is a worktree's setup, which a shim's host runs before the provider, and its checks.

const (
	setupCommand               = "make"
	setupCaller  shim.CallerID = firstDialer - 1
	setsUpOnce                 = "a worktree is set up before its provider, until that has succeeded"
)

// setup is the truth about one process's.
type setup struct {
	label   string
	state   setupState
	request *asking
}

type setupState int

const (
	setupOver setupState = iota // or there is none
	setupDue
	setupAsking
	setupAllowed
	setupRunning
)

func defineSetupVerbs(define func(string, action)) {
	// The configuration does not change under a session.
	define("project has a setup", func(w *world, _ *move) bool {
		possible := w.ids[record.KindSession] == 0
		w.hasSetup = w.hasSetup || possible
		return possible
	})
	for word, status := range map[string]record.Status{"succeeds": record.Done, "breaks": record.Failed} {
		define("setup "+word, func(w *world, m *move) bool {
			p := w.processOf(m)
			possible := p != nil && p.setup.state == setupRunning && !p.dead && !p.shim.paused
			if possible {
				w.reach(setupFails, status == record.Failed)
				w.reach(setupEndsInGap, w.daemon.dead && !p.closed)
				p.endSetup(status)
			}
			return possible
		})
	}
}

func (w *world) planSetup(launch actors.Launch) setup {
	if launch.Setup.Command == "" {
		return setup{}
	}
	w.truth.setups++
	return setup{label: "setup" + strconv.Itoa(w.truth.setups), state: setupDue}
}

// advanceSetup takes the host's next step, if that waits for nobody.
func (p *process) advanceSetup() (more bool) {
	s := &p.setup
	switch {
	case p.dead && s.state == setupRunning:
		p.w.reach(setupIsCut, true)
		p.endSetup(record.Failed)
	case p.dead:
		if s.state == setupAsking {
			s.request.withdrawn = true
			p.shim.step(shim.HungUp{Caller: setupCaller})
		}
		s.state = setupOver
	case s.state == setupDue && p.launch.Setup.Asks:
		p.proposeSetup()
	case s.state == setupDue, s.state == setupAllowed:
		s.state = setupRunning
		p.w.truth.speeches[s.label] = &speech{made: made{label: s.label, process: p, offWire: true}, text: "installing"}
		p.shim.step(shim.Reported{Fact: provider.ItemStarted{Ref: s.label, Kind: record.ItemTool, Title: s.label}})
		p.shim.step(shim.Reported{Fact: provider.ItemText{Ref: s.label, Text: "installing"}})
	default:
		return false
	}
	return true
}

func (p *process) proposeSetup() {
	r := &asking{
		made: made{label: p.setup.label + "-request", process: p, offWire: true},
		deed: deed{kind: record.RequestCommand, what: setupCommand, dir: p.launch.Cwd},
	}
	p.setup.state = setupAsking
	p.setup.request = r
	p.hostRequests = append(p.hostRequests, r)
	p.w.truth.requests[r.label] = r
	p.shim.step(shim.Proposed{Caller: setupCaller, Asked: r.askedByReeve(r.label)})
}

// admitSetup holds the shim's word against the reply that it was given. A provider starts without a setup that is refused.
func (p *process) admitSetup(allowed bool) {
	s := &p.setup
	p.w.reach(setupRefused, s.request.reply == string(record.Deny))
	p.w.require(s.state == setupAsking && allowed == (s.request.reply == string(record.Allow)), "a child's setup runs only if it is allowed", "%s got %q", s.label, s.request.reply)
	s.state = either(allowed, setupAllowed, setupOver)
	p.w.wake(&p.reader)
}

func (p *process) endSetup(status record.Status) {
	p.setup.state = setupOver
	p.w.truth.speeches[p.setup.label].over = true
	p.shim.step(shim.Reported{Fact: provider.ItemEnded{Ref: p.setup.label, Status: status}})
	if status == record.Done {
		p.w.truth.setUpBy[p.launch.Thread] = p
		p.shim.step(shim.Reported{Fact: provider.SetUp{}})
	} else {
		p.die()
	}
	p.w.wake(&p.reader)
}

// checkSetupLaunch holds a launch against its thread as that was when the session began.
func (w *world) checkSetupLaunch(launch actors.Launch, thread record.Thread) {
	wanted := w.hasSetup && thread.Worktree.Path != "" && !thread.Worktree.SetUp && !launch.ReadOnly
	w.require((launch.Setup.Command != "") == wanted, setsUpOnce, "%s has %+v for %+v", launch.Session, launch.Setup, thread.Worktree)
	w.require(!wanted || launch.Setup.Asks == (thread.Parent != ""), "a child's setup runs only if it is allowed", "%s has %+v", launch.Session, launch.Setup)
}

// checkSetUp holds of a thread that the latest commit has written.
func (w *world) checkSetUp(thread, was record.Thread) {
	holds := either(thread.Worktree.SetUp, w.truth.setUpBy[thread.ID] != nil, !was.Worktree.SetUp)
	if !holds {
		w.fail(setsUpOnce, "%s has %+v", thread.Title, thread.Worktree)
	}
}

// checkSetupHeard holds of an open session once all is quiet.
func (w *world) checkSetupHeard(p *process) {
	thread := w.disk.records[p.launch.Thread]
	w.require(w.truth.setUpBy[thread.ID] != p || thread.asThread.Worktree.SetUp, setsUpOnce, "%s does not say that it has been", thread)
}
