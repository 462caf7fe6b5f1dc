package actors

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors/internal/ledger"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// readWindow is how many reads may be uncommitted at once. With two, one is
	// decoded while the other commits, and a flood waits in the provider's pipe.
	readWindow = 2
	// maxGarbageNotices is how many unreadable lines of one session are noted in the timeline.
	maxGarbageNotices = 10
	// garbageSample is how much of such a line is quoted, in bytes.
	garbageSample = 120
	// killMargin is how long past the kill grace a session waits for its processes.
	// Only one stuck in the kernel outlasts SIGKILL.
	killMargin = 5 * time.Second
)

// sessionActor owns a provider's process and codec, and keeps its deadlines.
type sessionActor struct {
	provider string
	process  Process
	codec    provider.Codec
	relay    relay

	run       string // the latest turn that the provider was given or began
	inTurn    bool
	announced map[string]uint64 // the batch in which each subagent last started, by its ref
	garbage   int
	closed    bool // by the ledger
	gone      bool // its processes
}

type (
	processStarted struct{ pid int }
	processRead    struct{ lines [][]byte }
	processExited  struct{ reason string }
	processGone    struct{}
	written        struct{ request string }
	phaseOver      ledger.Entered
)

// processWatcher turns what a process does into its session's mail.
type processWatcher struct {
	tree    *Tree
	session *actor.PID
}

func (w processWatcher) Started(pid int)      { w.tree.post(w.session, processStarted{pid}) }
func (w processWatcher) Read(lines [][]byte)  { w.tree.post(w.session, processRead{lines}) }
func (w processWatcher) Exited(reason string) { w.tree.post(w.session, processExited{reason}) }
func (w processWatcher) Gone()                { w.tree.post(w.session, processGone{}) }

func (a *sessionActor) start(s *self) {
	a.announced = map[string]uint64{}
	a.relay = relay{session: s.node, owners: map[provider.Speaker]*actor.PID{}, speakers: map[string]provider.Speaker{}}
}

func (a *sessionActor) receive(s *self, mail any) {
	switch mail := mail.(type) {
	case ledger.Survey:
		s.propose(ledger.Surveyed{Session: s.node, Findings: s.config.Launcher.Survey(mail.Provider, mail.Cwd, mail.Conversation)})
	case ledger.Launch:
		a.launch(s, mail)
	case ledger.Spawn:
		s.supervise(mail, newOwner(mail, s.Self()))
	case ledger.Tell:
		a.tell(s, mail)
	case ledger.Consumed:
		a.process.Credit()
	case ledger.Entered:
		a.enter(s, mail)
	case phaseOver:
		a.expire(s, mail)
	case processStarted:
		s.propose(ledger.Launched{Session: s.node, PID: mail.pid})
	case processRead:
		a.read(s, mail.lines)
	case processExited:
		a.emit(s, provider.Event{Fact: provider.Broken{Error: a.provider + " " + mail.reason}})
	case processGone:
		a.gone = true
	case written:
		s.propose(ledger.Delivered{Request: mail.request, Written: true})
	default:
		a.relay.receive(s, mail)
	}
	if a.closed && (a.gone || a.process == nil) {
		s.stop()
		return
	}
	a.relay.flush(s)
}

// hollow reports whether the session can no longer be answered, and has told the ledger all that it knows.
func (a *sessionActor) hollow() bool { return a.closed || a.gone && len(a.relay.queue) == 0 }

func (a *sessionActor) launch(s *self, launch ledger.Launch) {
	a.provider, launch.Open.Tools = launch.Provider, s.config.Launcher.Tools(s.node)
	process, codec, err := s.config.Launcher.Launch(
		Launch{Provider: launch.Provider, Thread: s.at.Thread, Open: launch.Open},
		processWatcher{tree: s.Tree, session: s.Self()})
	if err != nil {
		a.gone = true
		a.relay.push(provider.Event{Fact: provider.Broken{Error: err.Error()}})
		return
	}
	a.process, a.codec, s.cleanUp = process, codec, process.Close
	for range readWindow {
		process.Credit()
	}
	a.carryOut(s, codec.Encode(launch.Open), nil)
}

func (a *sessionActor) tell(s *self, tell ledger.Tell) {
	if a.overtaken(tell) {
		return
	}
	if prompt, ok := tell.Command.(provider.Prompt); ok {
		a.run, a.inTurn = prompt.Run, true
	}
	step := a.codec.Encode(tell.Command)
	var onWritten func()
	switch tree, pid := s.Tree, s.Self(); {
	case tell.Request == "":
	case len(step.Lines) == 0:
		s.config.Observer.AnswerMoot(tell.Request)
		s.propose(ledger.Delivered{Request: tell.Request})
	default:
		onWritten = func() { tree.post(pid, written{tell.Request}) }
	}
	a.carryOut(s, step, onWritten)
}

// overtaken reports whether a command would hit something that the provider has
// begun since the ledger decided it: a turn of its own, or a subagent's restart.
func (a *sessionActor) overtaken(tell ledger.Tell) bool {
	switch command := tell.Command.(type) {
	case provider.Steer:
		return command.Run != a.run
	case provider.Interrupt:
		return command.Run != a.run
	case provider.StopSubagent:
		return a.announced[command.Ref] > tell.Heard
	}
	return false
}

func (a *sessionActor) read(s *self, lines [][]byte) {
	if a.closed {
		return
	}
	queued := a.relay.pushed
	for _, line := range lines {
		step, err := a.codec.Decode(line)
		if err != nil {
			a.noteGarbage(s, line)
		}
		a.carryOut(s, step, nil)
	}
	if a.relay.pushed == queued {
		a.process.Credit()
	} else {
		a.relay.askForCredit()
	}
}

func (a *sessionActor) noteGarbage(s *self, line []byte) {
	if a.garbage++; a.garbage > maxGarbageNotices {
		return
	}
	text := fmt.Sprintf("Skipped a line that is not part of the provider's protocol: %q",
		bytes.TrimSpace(line[:min(len(line), garbageSample)]))
	if a.garbage == maxGarbageNotices {
		text += ". Further ones will not be noted."
	}
	a.emit(s, provider.Event{Fact: provider.Notice{Text: text}})
}

func (a *sessionActor) carryOut(s *self, step provider.Step, onWritten func()) {
	if len(step.Lines) > 0 {
		a.process.Write(step.Lines, onWritten)
	}
	for _, event := range step.Events {
		a.emit(s, event)
	}
}

// emit names an event's turn here, where the order of prompts and output is
// known. By the time the ledger sees the event, it may have started the next.
func (a *sessionActor) emit(s *self, event provider.Event) {
	switch fact := event.Fact.(type) {
	case provider.TurnStarted:
		if a.inTurn {
			return
		}
		a.run, a.inTurn = s.config.NewID(record.KindRun), true
	case provider.TurnEnded:
		a.inTurn = a.inTurn && event.From.Run != "" && event.From.Run != a.run
	case provider.Broken:
		event.Fact = provider.Broken{Error: a.withStderr(fact.Error)}
	case provider.Unresumable:
		event.Fact = provider.Unresumable{Error: a.withStderr(fact.Error)}
	}
	if event.From.Subagent != "" {
		event.From.Run = ""
	} else if event.From.Run == "" {
		event.From.Run = a.run
	}
	a.relay.push(event)
	if started, ok := event.Fact.(provider.SubagentStarted); ok {
		a.announced[started.Ref] = a.relay.seq
	}
}

func (a *sessionActor) withStderr(problem string) string {
	if a.process == nil {
		return problem
	}
	return strings.TrimSpace(problem + "\n" + a.process.Stderr())
}

// enter keeps the deadline of a new phase. The stop ladder is two of these:
// PhaseStopping runs out, and the ledger answers with PhaseClosed.
func (a *sessionActor) enter(s *self, entered ledger.Entered) {
	switch limits, over := s.config.Limits, phaseOver(entered); entered.Phase {
	case ledger.PhaseStarting:
		s.setTimer(limits.StartTimeout, over)
	case ledger.PhaseWorking:
		s.clearTimer()
	case ledger.PhaseStopping:
		s.setTimer(limits.InterruptGrace, over)
	case ledger.PhaseExpecting:
		s.setTimer(limits.SubagentSilence, over)
	case ledger.PhaseIdle:
		s.setTimer(limits.IdleTimeout, over)
	case ledger.PhaseClosed:
		s.setTimer(limits.KillGrace+killMargin, over)
		a.closed = true
		if a.process != nil {
			a.process.Close()
		}
	}
}

func (a *sessionActor) expire(s *self, over phaseOver) {
	expired := ledger.Expired{Session: s.node, Epoch: over.Epoch}
	switch over.Phase {
	case ledger.PhaseClosed:
		s.config.Logger.Error("a process outlasted SIGKILL", "thread", s.at.Thread, "session", s.node)
		a.gone = true
		return
	case ledger.PhaseStarting:
		expired.Error = a.withStderr(fmt.Sprintf("%s was not ready within %s", a.provider, s.config.Limits.StartTimeout))
	default:
	}
	s.propose(expired)
}
