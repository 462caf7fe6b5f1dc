package sim

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// injected is the value of a panic that the simulator caused.
const injected = "injected panic"

// daemon is one life of the daemon: a tree, and the world as that tree sees it.
// Once it is dead, nothing that its actors still do has any effect.
type daemon struct {
	w        *world
	tree     *actors.Tree
	actors   []*simActor
	ready    bool
	closing  bool
	draining bool
	drains   int // how many it has begun
	dead     bool
	leaving  bool    // by a hand-over
	stopped  bool    // as by SIGSTOP
	parked   []*task // its actors, meanwhile
	paused   bool
	adopts   bool
	restored bool
	audits   int // asked for since the auditor last read the store
	counted  int // actors, by the metrics

	idsSinceDeath int

	diesAfterCommit   bool // its next
	hasMadeLastCommit bool

	rulesPanics int      // how many of the rules' next calls panic
	rulesFaults int      // how many ever were to
	doomed      []string // the records whose actors were made to panic
	disturbed   bool     // by a panic
	blocked     bool     // a survey has never returned
	mayFail     bool     // it has been given a reason to stop by itself

	began      time.Time
	known      roster                   // to its ledger
	unread     []listing                // the news that is on its way there
	removing   map[string]record.Worker // each that it has removed, as it was then
	hasDrained map[string]bool          // the workers that have been draining in its time
	choices    []choice
}

// simActor is the dispatcher and the mailbox hook of one production actor.
type simActor struct {
	daemon  *daemon
	node    string
	pid     *actor.PID
	trapped bool // it panics at its next send
	context actor.Context
}

func (w *world) startDaemon(paused bool) {
	d := &daemon{w: w, audits: 1, paused: paused, restored: w.disk.restored, adopts: w.disk.adoptable}
	d.began = w.now
	d.removing = map[string]record.Worker{}
	d.hasDrained = map[string]bool{}
	w.daemon = d
	w.everPaused = w.everPaused || paused
	w.disk.open(strconv.Itoa(w.steps))
	var err error
	d.tree, err = actors.Start(actors.Config{
		System: w.system, Store: d, Shims: d, Workers: d, Tools: d, Clock: d, NewID: d.newID, Limits: w.limits, Logger: slog.New(panicLog{d}),
		Ready: d.onReady, Done: func(err error) { w.later(func() { d.onDone(err) }) }, ActorOptions: d.actorOptions,
		Observer: d, Adopt: d.adopts, Paused: paused, Restored: d.restored, Roster: d.openHub(),
	})
	w.require(err == nil, "the daemon starts", "%v", err)
}

func (d *daemon) serving() bool { return d.ready && !d.dead }

func (d *daemon) onReady() {
	if !d.dead {
		d.ready = true
		d.w.checkRecovered()
		d.w.disk.restored = false
		d.w.disk.adoptable = d.w.limits.DetachGrace > 0
		d.w.updateWorkers()
	}
}

func (d *daemon) onDone(err error) {
	if d.dead {
		return
	}
	d.w.tracef("    the daemon has stopped: %v", err)
	d.w.checkStopped(d, err)
	if err == nil && !d.tree.HandedOver() {
		for _, session := range d.List() {
			d.End(session, nil)
		}
	}
	d.exit(false)
}

// later does something for the daemon at a step of its own, unless that has died.
func (d *daemon) later(do func()) {
	if !d.dead {
		d.w.later(func() {
			if !d.dead {
				do()
			}
		})
	}
}

// endsAll reports whether the daemon was not meant to adopt a family's sessions.
func (d *daemon) endsAll(family string) bool {
	return !d.adopts || d.restored || d.paused && !slices.ContainsFunc(d.w.disk.ofFamily[family], func(s *stored) bool {
		session, _ := s.current.(record.Session)
		return session.Detached
	})
}

// exit is the end of the daemon's process, however that came. One that is killed may not have sent all that it had queued.
func (d *daemon) exit(killed bool) {
	if d.dead {
		return
	}
	d.dead = true
	w := d.w
	for _, p := range w.processes {
		for _, l := range p.shim.links {
			if l.daemon == d && killed && !l.downEnded {
				l.cut()
			}
		}
	}
	d.resume()
	w.abandon(d)
	w.disk.close()
	for _, p := range w.processes {
		w.forsakeIfClosed(p)
	}
	for _, a := range d.actors {
		w.system.ProcessRegistry.Remove(a.pid)
	}
	for _, c := range w.clients {
		c.drop()
	}
}

func (d *daemon) resume() {
	d.stopped = false
	d.w.ready = append(d.w.ready, d.parked...)
	d.parked = nil
	d.w.updateWorkers()
}

func (d *daemon) actorOptions(node string) []actor.PropsOption {
	a := &simActor{daemon: d, node: node}
	options := []actor.PropsOption{
		actor.WithDispatcher(a), actor.WithMailbox(actor.Unbounded(a)),
		actor.WithOnInit(func(ctx actor.Context) {
			a.pid = ctx.Self()
			a.context = ctx
			if d.dead {
				d.w.system.ProcessRegistry.Remove(a.pid)
			}
			d.actors = append(d.actors, a)
		}),
	}
	if node == "ledger" {
		options = append(options, actor.WithReceiverMiddleware(d.noteNews))
	}
	return options
}

// living returns the actors that have not terminated.
func (d *daemon) living() []*simActor {
	d.actors = slices.DeleteFunc(d.actors, func(a *simActor) bool {
		_, registered := d.w.system.ProcessRegistry.GetLocal(a.pid.Id)
		return !registered
	})
	return d.actors
}

func (a *simActor) Throughput() int { return math.MaxInt }
func (a *simActor) MailboxStarted() {}
func (a *simActor) MailboxEmpty()   {}

func (a *simActor) Schedule(work func()) {
	if !a.daemon.dead {
		a.daemon.w.dispatch(a, work)
	}
}

// MessagePosted runs in the sender, just before its message is queued.
func (a *simActor) MessagePosted(message any) {
	if a.daemon.dead {
		return
	}
	a.daemon.w.pause()
	if _, fromProtoactor := message.(actor.SystemMessage); !fromProtoactor {
		a.daemon.springTrap()
	}
}

func (a *simActor) MessageReceived(message any) {
	if w := a.daemon.w; !a.daemon.dead {
		w.mix(a.node, reflect.TypeOf(message).String())
		w.pause()
	}
}

// doom makes an actor panic: between two sends if it is busy, or else on its next mail.
func (a *simActor) doom() {
	d := a.daemon
	a.trapped, d.disturbed, d.doomed = true, true, append(d.doomed, nodeOf(a))
	d.mayFail = d.mayFail || a.node == "root" || a.node == "ledger"
	d.w.system.Root.Send(a.pid, poison)
}

// poison is mail that no actor can read.
var poison any = (*actor.Terminated)(nil)

func (a *simActor) poisoned() bool { return a.context.Message() == poison }

func (a *simActor) isCleaningUp() bool {
	_, stopped := a.context.Message().(*actor.Stopped)
	return stopped
}

func (d *daemon) springTrap() {
	if c := d.w.current; c != nil && c.actor.trapped && !d.dead && !c.actor.isCleaningUp() {
		c.actor.trapped = false
		d.w.reach(panicBetweenSends, true)
		panic(injected)
	}
}

// springRules panics within the rules. They read the clock before they begin, and make ids halfway.
func (d *daemon) springRules(halfway bool) {
	c := d.w.current
	if d.rulesPanics > 0 && !d.dead && c != nil && c.actor.node == "ledger" && (halfway || d.w.rand.IntN(3) == 0) {
		d.rulesPanics--
		d.w.reach(panicInRules, !halfway)
		d.w.reach(panicHalfwayThroughRules, halfway)
		panic(injected)
	}
}

func (d *daemon) newID(kind record.Kind) string {
	if d.dead {
		d.idsSinceDeath++ // it finishes the mail that it had begun, and would loop on two threads with one id
		return kind.ID(fmt.Sprint("dead", d.idsSinceDeath))
	}
	d.springRules(true)
	return d.w.newID(kind)
}

// Now ticks, so that no two records are made at the same instant.
func (d *daemon) Now() time.Time {
	d.springRules(false)
	if !d.dead {
		d.w.now = d.w.now.Add(time.Microsecond)
	}
	return d.w.now
}

func (d *daemon) Awake() time.Duration { return d.w.awake() }

func (d *daemon) AfterFunc(after time.Duration, f func()) (cancel func()) {
	d.springTrap()
	if d.dead {
		return func() {}
	}
	return d.w.after(after, d, f)
}

func (d *daemon) LiveFamilies() ([]string, error) { return d.w.disk.LiveFamilies() }

func (d *daemon) Rules() ([]record.Rule, error) { return d.w.disk.Rules() }

func (d *daemon) Commit(commit *journal.Commit, done func(error)) {
	d.w.rosters[commit] = d.known
	switch {
	case d.dead || d.hasMadeLastCommit:
	case d.diesAfterCommit:
		d.hasMadeLastCommit = true
		d.w.disk.Commit(commit, func(error) { d.exit(true) })
	default:
		d.w.disk.Commit(commit, done)
	}
}

func (d *daemon) Load(family string, done func(journal.Family, error)) {
	if !d.dead {
		d.w.disk.Load(family, done)
	}
}

func (d *daemon) Pending(done func(record.State, error)) {
	if !d.dead {
		d.w.reach(auditRepeats, d.audits == 0)
		d.audits = 0
		d.w.disk.Pending(done)
	}
}

func (d *daemon) Actors(_ string, change int) { d.counted += change }
func (d *daemon) ActorFailed(string)          {}
func (d *daemon) Adopted()                    { d.w.reach(sessionAdopted, !d.dead) }
func (d *daemon) AnswerMoot(string)           {}

func (d *daemon) Orphaned(r record.Request) {
	d.w.require(d.dead, "the auditor raises no false alarm", "it took %s for an orphan", r.Title)
}

func (d *daemon) Survey(survey actors.Survey, done func(provider.Findings)) {
	d.springTrap()
	d.survey(survey, done)
}

func (d *daemon) survey(survey actors.Survey, done func(provider.Findings)) {
	if d.w.vices[blocksOnFiles] {
		d.w.reach(surveyBlocks, !d.dead)
		d.blocked = true
		return
	}
	d.later(func() { done(d.w.survey(survey.Cwd, survey.Conversation)) })
}

// panicLog fails the world on any logged failure that the simulator did not cause.
type panicLog struct{ d *daemon }

func (l panicLog) Enabled(context.Context, slog.Level) bool { return !l.d.dead }
func (l panicLog) WithAttrs([]slog.Attr) slog.Handler       { return l }
func (l panicLog) WithGroup(string) slog.Handler            { return l }

func (l panicLog) Handle(_ context.Context, r slog.Record) error {
	w, details := l.d.w, map[string]string{}
	r.Attrs(func(a slog.Attr) bool {
		details[a.Key] = a.Value.String()
		return true
	})
	node := w.current.actor.node
	w.tracef("    logged by %s: %s", w.name(node), r.Message)
	if details["panic"] == "" {
		w.reach(processOutlastsKill, true)
		endedAt, wasEnded := w.truth.endedAt[node]
		l.d.disturbed = true // what the process still does goes unheard
		w.require(wasEnded && w.now.Sub(endedAt) > w.limits.KillGrace, "nothing is logged without a reason", "%s %v", r.Message, details)
		return nil
	}
	w.require(details["panic"] == injected || w.current.actor.poisoned(), "nothing panics by itself", "%s: %s\n%s", node, details["panic"], details["stack"])
	if r.Message == "actor failed" {
		w.reach(actorPanics(node), true)
	}
	return nil
}
