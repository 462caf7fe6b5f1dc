// Package health is what status and doctor say: of a daemon, its workers, this machine's own worker, and the providers.
// It is given what has been found out, and starts or asks nothing itself.
package health

import (
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

// Printer prints findings on one console, and hints on another.
type Printer struct{ out, err *term.Console }

// New returns one that prints findings on out.
func New(out, hints *term.Console) *Printer { return &Printer{out: out, err: hints} }

// Daemon says what one is, and how much is live in it.
func (p *Printer) Daemon(d record.Daemon, isRemote bool) {
	p.out.Linef("reeve %s is running at %s (pid %d, up %s)", term.Line(d.Version), term.Line(d.URL), d.PID, phrase.Span(time.Since(d.StartedAt)))
	live := d.Live
	p.out.Linef("%s, %d detached; %d running and %d queued runs; %s; %s", phrase.Plural(live.Sessions, "session"), live.Detached,
		live.Running, live.Queued, phrase.Plural(live.Tasks, "open task"), phrase.Plural(live.Requests, "pending request"))
	if grace := time.Duration(d.DetachGrace * float64(time.Second)); grace > 0 {
		p.out.Linef("if it dies, agents work on for %s", phrase.Span(grace))
	} else {
		p.out.Linef("if it dies, so do its agents")
	}
	switch {
	case !d.DrainUntil.IsZero():
		p.out.Linef("it is draining, and ends what is left in %s", phrase.Span(time.Until(d.DrainUntil)))
	case d.Draining:
		p.out.Linef("it is draining")
	}
	if d.Version != runtime.Version() && !isRemote {
		p.err.Hint("This command is reeve " + runtime.Version() + ". 'reeve restart' loads the program that is now at the daemon's path.")
	}
}
