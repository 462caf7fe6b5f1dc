package sim

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// vice is a way in which some real provider behaves. A process keeps those that it was started with.
type vice string

const (
	isMissing           vice = "is missing"
	exitsAtStart        vice = "exits at start"
	hangsAtStart        vice = "hangs at start"
	blocksOnFiles       vice = "blocks on its files"
	isNotLoggedIn       vice = "is not logged in"
	swellsAtStart       vice = "exceeds its limit at start"
	startsSlowly        vice = "starts slowly"
	cannotResume        vice = "cannot resume"
	cannotFork          vice = "cannot fork"              // only a seed that forks has it
	exitsOnForking      vice = "exits when it is to fork" // as above
	reportsNoCost       vice = "reports no cost"          // only a seed that spends has it
	losesConversations  vice = "loses its conversations"
	reactsToSubagents   vice = "reacts to its subagents"
	staysBusy           vice = "never says that it is idle"
	cannotSteer         vice = "cannot steer"
	cannotProbe         vice = "cannot be probed"
	cannotStopSubagents vice = "cannot stop subagents"
	namesTurns          vice = "names its turns"
	reusesIDs           vice = "reuses request ids"
	repeatsEnds         vice = "repeats its ends"
	withdrawsFirst      vice = "withdraws before the turn ends"
	withdrawsLast       vice = "withdraws after the turn ends"
	waitsForReplies     vice = "ends a turn only once it has its replies"
	ignoresInterrupts   vice = "ignores interrupts"
	ignoresSteering     vice = "ignores steering"
	ignoresProbes       vice = "ignores probes"
	ignoresSignals      vice = "ignores SIGTERM"
	outlastsKill        vice = "outlasts SIGKILL"
)

// fatalVices keep a provider from starting.
var fatalVices = []vice{isMissing, exitsAtStart, hangsAtStart, blocksOnFiles, isNotLoggedIn, swellsAtStart}

var vices = []vice{
	isMissing, exitsAtStart, hangsAtStart, blocksOnFiles, isNotLoggedIn, swellsAtStart, startsSlowly,
	cannotResume, cannotSteer, cannotProbe, cannotStopSubagents,
	namesTurns, reusesIDs, repeatsEnds, withdrawsFirst, withdrawsLast, waitsForReplies,
	losesConversations, reactsToSubagents, staysBusy,
	ignoresInterrupts, ignoresSteering, ignoresProbes, ignoresSignals, outlastsKill,
}

const slowStart = 30 * time.Second

// agent is a simulated provider. It works only when the script says so, and reacts as its vices say.
// Unless they say otherwise it never withdraws a request, and it always acts on an allow, however late.
type agent struct {
	*process
	vices map[vice]bool

	ready       bool
	resumed     bool
	forked      bool
	refusedFork bool
	broken      bool
	deaf        bool   // it has stopped reading its input, and the pipe is full
	turn        string // under way: a run's id, or a name of its own
	runs        []string
	ownTurns    int
	interrupted bool

	// These are as it last said.
	busy    bool
	context record.Context
	resets  time.Time

	resultsRead []string // by a tool
	requests    []*asking
	decoded     map[string]*asking // the latest that Reeve has read with each ref
	subagents   []*subagent
	announced   map[string]*subagent  // likewise
	endsRead    map[string]bool       // the turns whose end Reeve has read
	speaking    map[*subagent]*speech // nil is the main agent
}

// asking is the truth about one request.
type asking struct {
	made
	deed
	ref            string
	period         int  // the codec's, for one about a host
	written        bool // its reply
	isMerge        bool // the daemon makes it, for a call of merge_task
	withdrawn      bool
	withdrawalRead bool
	told           int    // how many replies Reeve has given
	reply          string // the one that the agent has read
}

// subagent is the truth about one start of a subagent.
type subagent struct {
	made
	ref     string
	working bool
	lost    bool // its end was never reported
	stopped bool // Reeve has told it to stop
	ended   record.Status

	// What Reeve has read is known to have reached the ledger only once all has been quiet.
	spoke, knownToHaveSpoken time.Time
	knownToHaveEnded         bool
}

// speech is the truth about one message.
type speech struct {
	made
	text string
	over bool
}

// made says who made something, and when.
type made struct {
	label   string
	process *process
	order   int       // among the process's events
	by      *subagent // nil for the main agent
	run     string    // the main agent's, if that is known
	turn    string    // in which the main agent asked, where the wire does not say, once Reeve has read it
	offWire bool      // the shim or the daemon made it, so it has no order
}

func newAgent(p *process) *agent {
	return &agent{process: p, vices: maps.Clone(p.w.vices),
		decoded: map[string]*asking{}, announced: map[string]*subagent{}, endsRead: map[string]bool{}, speaking: map[*subagent]*speech{}}
}

func (a *agent) has(v vice) bool { return a.vices[v] }

func (a *agent) make(label string, by *subagent) made {
	return made{label: label, process: a.process, order: len(a.codec.events), by: by}
}

func (a *agent) speaker(by *subagent) provider.Speaker {
	switch {
	case by != nil:
		return provider.Speaker{Subagent: by.ref}
	case a.has(namesTurns) && a.codec.prompted[a.turn]:
		return provider.Speaker{Run: a.turn}
	}
	return provider.Speaker{}
}

func (a *agent) send(s said) {
	a.codec.events = append(a.codec.events, s)
	a.print(lineFor(len(a.codec.events) - 1))
}

func (a *agent) emit(by *subagent, fact provider.Fact) {
	a.send(said{Event: provider.Event{From: a.speaker(by), Fact: fact}, turn: a.turn})
}

func (a *agent) obey(command sent) {
	switch c := command.Command.(type) {
	case provider.Open:
		a.open(c)
	case provider.Prompt:
		a.turn = c.Run
		a.runs = append(a.runs, c.Run)
		a.interrupted = false
		a.w.truth.hear(c)
		a.w.hearNews(c)
		a.w.require(a.resumed || a.launch.Conversation == "", "no prompt runs without its conversation", "%s did", c.Text)
	case provider.Steer:
		if a.turn == command.turn && !a.has(ignoresSteering) {
			a.w.truth.heard[c.Text]++
			a.emit(nil, provider.Steered{Item: c.Item})
		}
	case provider.Interrupt:
		a.w.reach(interruptIgnored, a.has(ignoresInterrupts))
		a.interrupted = a.turn == command.turn && !a.has(ignoresInterrupts)
	case provider.Answer:
		command.request.reply = string(c.Decision)
	case provider.Cancel:
		command.request.reply = cancelled
	case provider.StopSubagent:
		if s := a.subagent(c.Ref); s != nil && s.working && !a.has(ignoresInterrupts) {
			a.endSubagent(s, record.Interrupted)
		}
	case provider.Probe:
		if s := a.subagent(c.Ref); s != nil && !a.has(ignoresProbes) {
			a.emit(s, provider.Probed{Working: s.working})
		}
	}
	if a.interrupted && (!a.has(waitsForReplies) || len(a.unanswered(nil)) == 0) {
		a.endTurn(record.Interrupted)
	}
}

func (a *agent) open(open provider.Open) {
	ready := func() {
		if !a.running() {
			return
		}
		conversation := open.Conversation
		a.resumed = conversation != "" && !a.has(cannotResume)
		if !a.resumed {
			conversation = "conversation of " + a.launch.Session
		}
		a.forked = open.Fork.Conversation != "" && !a.has(cannotFork)
		a.w.reach(forkByProvider, a.forked)
		a.ready = true
		a.broken = a.broken || open.Conversation != "" && !a.resumed
		a.emit(nil, provider.Ready{Conversation: conversation, Capabilities: provider.Capabilities{
			Resume: !a.has(cannotResume), Steer: !a.has(cannotSteer), StopSubagent: !a.has(cannotStopSubagents), Probe: !a.has(cannotProbe),
			Forked: a.forked,
		}})
	}
	a.w.reach(failedStart, slices.ContainsFunc(fatalVices, a.has))
	switch {
	case a.has(exitsAtStart):
		a.die()
	case a.has(isNotLoggedIn):
		a.breakDown()
	case a.has(swellsAtStart):
		a.exceed()
	case a.has(hangsAtStart):
	case a.has(losesConversations) && open.Conversation != "":
		a.w.reach(conversationLost, true)
		a.emit(nil, provider.Unresumable{Error: "not found"})
		a.die()
	case a.has(exitsOnForking) && open.Fork.Conversation != "":
		a.w.reach(forkFails, true)
		a.refusedFork = true
		a.emit(nil, provider.Unresumable{Error: "not found"})
		a.die()
	case a.has(startsSlowly):
		a.w.reach(slowStarted, true)
		a.w.after(slowStart, nil, ready)
	default:
		ready()
	}
}

// breakDown has the provider turn out to be unusable, though it lives.
func (a *agent) breakDown() {
	a.broken = true
	a.emit(nil, provider.Broken{Error: "unusable"})
}

func (a *agent) subagent(ref string) *subagent {
	for _, s := range slices.Backward(a.subagents) {
		if s.ref == ref {
			return s
		}
	}
	return nil
}

// unanswered returns the requests for which the main agent, or a subagent, is waiting.
func (a *agent) unanswered(by *subagent) (waiting []*asking) {
	for _, r := range a.requests {
		if r.by == by && r.reply == "" && !r.withdrawn {
			waiting = append(waiting, r)
		}
	}
	return waiting
}

// ask numbers requests from one in every process, as real providers do.
func (a *agent) ask(label string, by *subagent, from provider.Speaker, d deed) {
	d.dir = a.launch.Cwd
	r := &asking{made: a.make(label, by), deed: d, ref: strconv.Itoa(len(a.requests) + 1)}
	if n := len(a.requests); n > 0 && a.has(reusesIDs) && a.requests[n-1].reply != "" && !a.requests[n-1].withdrawn {
		r.ref = a.requests[n-1].ref
		a.w.reach(idReused, true)
	}
	a.requests, a.w.truth.requests[label] = append(a.requests, r), r
	asked := d.asked(r.ref, label)
	if s := a.speaking[by]; s != nil {
		asked.Item = s.label
	}
	a.send(said{Event: provider.Event{From: from, Fact: asked}, turn: a.turn, request: r})
}

func (a *agent) withdraw(requests ...*asking) {
	for _, r := range requests {
		r.withdrawn = true
		a.send(said{Event: provider.Event{Fact: provider.Withdrew{Ref: r.ref}}, request: r})
	}
}

// say adds chunks to the speaker's open item, which it first opens if there is none.
func (a *agent) say(by *subagent, kind record.ItemKind, chunks int, chunk string) {
	s := a.speaking[by]
	if s == nil {
		s = &speech{made: a.make("text"+strconv.Itoa(len(a.w.truth.speeches)+1), by)}
		a.speaking[by] = s
		a.w.truth.speeches[s.label] = s
		a.emit(by, provider.ItemStarted{Ref: s.label, Kind: kind, Title: s.label})
	}
	for range chunks {
		text := chunk + strconv.Itoa(len(s.text)) + " "
		s.text += text
		a.emit(by, provider.ItemText{Ref: s.label, Text: text})
	}
}

func (a *agent) endSpeech(by *subagent) {
	if s := a.speaking[by]; s != nil {
		delete(a.speaking, by)
		s.over = true
		a.emit(by, provider.ItemEnded{Ref: s.label, Status: record.Done})
	}
}

// spawn starts a subagent. A ref that was used before restarts one.
func (a *agent) spawn(label, ref string, by *subagent, job bool) {
	s := &subagent{made: a.make(label, by), ref: ref, working: true}
	a.subagents, a.w.truth.subagents[label] = append(a.subagents, s), s
	a.send(said{Event: provider.Event{From: a.speaker(by), Fact: provider.SubagentStarted{Ref: ref, Title: label, Job: job}}, spawned: s})
	a.reportBusy()
}

// reportBusy is for a provider that goes on by itself once a subagent has ended.
func (a *agent) reportBusy() {
	busy := slices.ContainsFunc(a.subagents, func(s *subagent) bool { return s.working }) || a.busy && (a.turn != "" || a.has(staysBusy))
	if a.has(reactsToSubagents) && busy != a.busy {
		a.busy = busy
		a.emit(nil, provider.Busy{Busy: busy})
	}
}

func (a *agent) beginTurn(provoked bool) {
	a.ownTurns++
	a.turn = "own turn " + strconv.Itoa(a.ownTurns)
	a.emit(nil, provider.TurnStarted{Provoked: provoked})
}

func (a *agent) endTurn(status record.Status) {
	a.reportEnd(provider.TurnEnded{Status: status, Spent: a.usageOf(usualSpending)})
}

func (a *agent) reportEnd(ended provider.TurnEnded) {
	ended.Error = errorOf(ended.Status)
	ended.Position = a.turn
	a.end(nil, ended)
	a.w.truth.turnsEnded[a.turn] = ended.Status
	a.w.truth.turnsEndedAt[a.turn] = a.w.now
	a.turn = ""
	a.interrupted = false
	a.reportBusy()
}

func (a *agent) endSubagent(s *subagent, status record.Status) {
	s.working = false
	s.ended = status
	a.end(s, provider.SubagentEnded{Status: status, Error: errorOf(status)})
	if a.has(reactsToSubagents) && a.turn == "" {
		a.beginTurn(s.stopped)
	}
}

func errorOf(status record.Status) string {
	return either(status == record.Failed, "the model failed", "")
}

func (a *agent) end(by *subagent, ended provider.Fact) {
	delete(a.speaking, by)
	waiting := a.unanswered(by)
	switch {
	case a.has(withdrawsFirst):
		a.w.reach(withdrawalThenEnd, len(waiting) > 0)
		a.withdraw(waiting...)
		a.emit(by, ended)
	case a.has(withdrawsLast):
		a.w.reach(endThenWithdrawal, len(waiting) > 0)
		a.emit(by, ended)
		a.withdraw(waiting...)
	default:
		a.w.reach(neverWithdrawn, len(waiting) > 0)
		a.emit(by, ended)
	}
	if a.has(repeatsEnds) {
		a.w.reach(endRepeated, true)
		if again, endsTurn := ended.(provider.TurnEnded); endsTurn {
			again.Spent = record.Usage{} // a codec gives only what is new
			ended = again
		}
		a.emit(by, ended)
	}
}
