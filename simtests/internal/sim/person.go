package sim

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
)

// person is whoever gives commands, agents with their tools included, and what they have been told.
type person struct {
	orders []*order
	alone  bool // nothing races the next command
}

// order is one command, and its reply once there is one.
type order struct {
	command.Command
	daemon  *daemon
	seq     uint64 // of the store, when it was given
	alone   bool
	replied bool
	reply   command.Reply
	err     error
	then    []func() // follows the reply
}

// give submits a person's command, and reports whether there was a daemon to take it.
func (w *world) give(thread string, intent command.Intent) bool {
	if !w.daemon.serving() {
		return false
	}
	cmd := command.Command{Thread: thread, Intent: intent}
	if send, ok := intent.(record.Send); ok {
		cmd.Idempotency.Key = send.Prompt
	}
	w.submit(cmd, w.person.alone, func() {})
	return true
}

func (w *world) submit(cmd command.Command, alone bool, then func()) {
	d := w.daemon
	cmd.Family = w.disk.familyOf(cmd.Thread)
	if delegate, _ := cmd.Intent.(record.Delegate); delegate.Isolation == record.IsolationWorktree {
		cmd.Checkout = worktreeFor(delegate.Title)
	}
	if cmd.Caller == (command.Caller{}) {
		cmd.Caller.Token = "token-" + strconv.Itoa(len(w.person.orders))
	}
	// Any command ends the pause of a family, which may then go on in an adopted session.
	o := &order{Command: cmd, daemon: d, seq: w.disk.seq(), alone: alone && (!d.paused || !d.adopts) && !w.mayBeBehind(cmd.Family), then: []func(){then}}
	w.person.orders = append(w.person.orders, o)
	w.place(o, func() {
		d.tree.Submit(o.Command, func(reply command.Reply, err error) {
			if !d.dead {
				w.takeReply(o, reply, err)
				w.checkReply(o)
			}
		})
	})
}

func (w *world) takeReply(o *order, reply command.Reply, err error) {
	w.require(!o.replied, "a command gets one reply", "%T got two", o.Intent)
	o.replied = true
	o.reply = reply
	o.err = err
	if err != nil {
		w.tracef("    %T is %s", o.Intent, o.outcome())
	}
	for _, then := range o.then {
		o.daemon.later(then)
	}
}

func (o *order) outcome() string {
	problem, refused := errors.AsType[*record.Problem](o.err)
	switch {
	case !o.replied:
		return "waiting"
	case refused:
		return "refused: " + string(problem.Code)
	}
	return "accepted"
}

// awaits reports whether a command that matches has had no reply yet. A commit
// comes before its reply, so only such a command can be the reason for one.
func (p *person) awaits(matches func(*order) bool) bool {
	return p.gave(func(o *order) bool { return !o.replied && matches(o) })
}

// gave reports whether the person has given a command that matches.
func (p *person) gave(matches func(*order) bool) bool { return slices.ContainsFunc(p.orders, matches) }

const usualDirectory = "/app"

func (w *world) openThread(label, dir string, rules ...record.Rule) bool {
	return w.create(record.CreateThread{Title: label, Cwd: dir, Rules: rules}, command.Checkout{})
}

func (w *world) create(thread record.CreateThread, checkout command.Checkout) bool {
	underWay := w.person.awaits(func(o *order) bool {
		create, _ := o.Intent.(record.CreateThread)
		return create.Title == thread.Title && o.daemon == w.daemon
	})
	if w.labelled[thread.Title] != nil || underWay || !w.daemon.serving() {
		return false
	}
	thread.Provider = simulated
	w.submit(command.Command{Thread: w.newID(record.KindThread), Intent: thread, Checkout: checkout}, w.person.alone, func() {})
	return true
}

func definePersonVerbs(define func(string, action)) {
	// A person knows of a record only once it is durable.
	about := func(pattern string, intent func(w *world, target *stored, m *move) command.Intent) {
		define("person "+pattern, func(w *world, m *move) bool {
			word := "thread"
			if strings.Contains(pattern, "REQUEST") || strings.Contains(pattern, "NODE") {
				word = m.args[0]
			}
			target := w.find(m, word)
			// A label may name a steered message, which is an item until it has to be queued.
			return target != nil && !target.is(record.KindItem) && !target.is(record.KindSession) && w.give(target.ThreadID(), intent(w, target, m))
		})
	}
	always := func(pattern string, intent command.Intent) {
		about(pattern, func(*world, *stored, *move) command.Intent { return intent })
	}
	answers := func(pattern string, verdict func(record.Request) record.Verdict) {
		about(pattern, func(_ *world, target *stored, _ *move) command.Intent {
			request, _ := target.current.(record.Request)
			return command.Answer{Request: target.ID, Verdict: verdict(request)}
		})
	}
	define("person opens THREAD", func(w *world, m *move) bool { return w.openThread(m.args[0], usualDirectory) })
	define("person opens THREAD in DIRECTORY", func(w *world, m *move) bool { return w.openThread(m.args[0], m.args[1]) })
	about("sends RUN", func(_ *world, _ *stored, m *move) command.Intent { return record.Send{Prompt: m.args[0]} })
	about("sends RUN for at most DURATION", func(_ *world, _ *stored, m *move) command.Intent {
		return record.Send{Prompt: m.args[0], TimeoutSeconds: int(m.duration.Seconds())}
	})
	about("sends RUN with a file", func(_ *world, _ *stored, m *move) command.Intent {
		return record.Send{Prompt: m.args[0], Attachments: []record.File{fileFor(m.args[0])}}
	})
	about("compacts, keeping RUN", func(_ *world, _ *stored, m *move) command.Intent { return record.Compact{Instructions: m.args[0]} })
	about("marks NODE read", func(_ *world, target *stored, _ *move) command.Intent {
		return record.MarkRead{Run: either(target.is(record.KindThread), "", target.ID)}
	})
	about("steers MESSAGE", func(_ *world, _ *stored, m *move) command.Intent {
		return record.Send{Prompt: m.args[0], Steer: true}
	})
	about("delegates TASK", func(_ *world, _ *stored, m *move) command.Intent { return delegation(m) })
	about("stops NODE", func(_ *world, target *stored, _ *move) command.Intent { return command.Stop{ID: target.ID} })
	about("abandons NODE", func(_ *world, target *stored, _ *move) command.Intent { return command.Stop{ID: target.ID, Hold: true} })
	answers("denies REQUEST once", func(record.Request) record.Verdict { return record.Verdict{Decision: record.Deny, Once: true} })
	answers("allows REQUEST", fittingAllow)
	about("allows REQUEST with the note MESSAGE", func(_ *world, target *stored, m *move) command.Intent {
		request, _ := target.current.(record.Request)
		verdict := fittingAllow(request)
		verdict.Message = m.args[1]
		return command.Answer{Request: target.ID, Verdict: verdict}
	})
	answers("allows REQUEST for the session", func(record.Request) record.Verdict { return record.Verdict{Decision: record.AllowSession} })
	answers("allows REQUEST always", func(record.Request) record.Verdict { return record.Verdict{Decision: record.Allow, Always: true} })
	answers("denies REQUEST", func(record.Request) record.Verdict { return record.Verdict{Decision: record.Deny} })
	about("answers REQUEST wrongly", func(w *world, target *stored, _ *move) command.Intent {
		return command.Answer{Request: target.ID, Verdict: misfits[w.rand.IntN(len(misfits))]}
	})
	about("sets mode MODE", func(_ *world, _ *stored, m *move) command.Intent {
		return record.UpdateThread{Mode: new(record.Mode(m.args[0]))}
	})
	about("sets model MODEL", func(_ *world, _ *stored, m *move) command.Intent { return record.UpdateThread{Model: &m.args[0]} })
	about("sets effort EFFORT", func(_ *world, _ *stored, m *move) command.Intent { return record.UpdateThread{Effort: &m.args[0]} })
	about("names thread NAME", func(_ *world, _ *stored, m *move) command.Intent { return record.UpdateThread{Name: &m.args[0]} })
	about("snoozes thread", func(w *world, _ *stored, _ *move) command.Intent {
		return record.UpdateThread{SnoozedUntil: new(w.now.Add(24 * time.Hour))}
	})
	about("stops thread and all beneath", func(_ *world, target *stored, _ *move) command.Intent { return command.Stop{ID: target.ID, All: true} })
	always("resumes thread", command.Resume{})
	always("begins afresh", record.UpdateThread{Conversation: new("")})
	always("settles thread", record.UpdateThread{Settled: new(true)})
	always("archives thread", record.UpdateThread{Archived: new(true)})
	always("restores thread", record.UpdateThread{Archived: new(false), Settled: new(false), SnoozedUntil: new(time.Time)})
	always("deletes thread", command.DeleteThread{})
	// As the daemon does for history_retention, having found the thread in the store at some earlier time.
	about("expires thread after DURATION", func(w *world, _ *stored, m *move) command.Intent {
		return command.DeleteThread{UnusedSince: w.now.Add(-m.duration)}
	})
}

func fittingAllow(r record.Request) record.Verdict {
	verdict := record.Verdict{Decision: record.Allow}
	if r.Kind == record.RequestQuestion {
		verdict.Answers = map[string][]string{r.Questions[0].ID: {"red"}}
	}
	return verdict
}

// misfits are answers that no simulated request accepts.
var misfits = []record.Verdict{
	{Decision: "perhaps"},
	{Decision: record.Deny, Always: true},
	{Decision: record.Allow, Answers: map[string][]string{"size": {"large"}}},
	{Decision: record.Allow, Answers: map[string][]string{"colour": {"red", "green"}}},
	{Decision: record.Allow, Answers: map[string][]string{"colour": {}}},
	{Decision: record.Allow, Content: []byte("[]")},
}
