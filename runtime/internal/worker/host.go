package worker

import (
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/contact"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// lastFrames is how long a shim has to read what had come for it when its stream ended.
const lastFrames = 2 * time.Second

// Host is what a worker's connection needs of the machine that it is on.
type Host interface {
	Offer() carrier.Offer
	// Now is as in package contact. Heard is given the time at which something was sent that the daemon has answered.
	Now() time.Duration
	Heard(sentAt time.Duration)
	// Joined comes before any stream of a connection.
	Joined(carrier.Welcome)
	// Serve reports whether the stream has said that the worker is removed.
	Serve(*carrier.Stream) (isDismissed bool)
}

// Machine is this one, as a Host.
type Machine struct {
	*machine.Local
	Logger *slog.Logger
}

// Offer implements Host.
func (m Machine) Offer() carrier.Offer { return m.Local.Offer() }

// Now implements Host.
func (Machine) Now() time.Duration { return contact.Now() }

// Heard implements Host.
func (m Machine) Heard(sentAt time.Duration) {
	if err := contact.Note(m.Dir, sentAt); err != nil {
		m.Logger.Error("the agents cannot be told that the daemon is there, and so will end", "error", err)
	}
}

// Joined implements Host.
func (m Machine) Joined(welcome carrier.Welcome) { m.EndChoresBut(welcome.Chores) }

// Serve implements Host.
func (m Machine) Serve(stream *carrier.Stream) (isDismissed bool) {
	return m.ServeWith(stream, m.relay)
}

// ServeWith is Serve for a host that has its own way to serve a link.
func (m Machine) ServeWith(stream *carrier.Stream, serveLink func(*carrier.Stream, machine.Opening)) (isDismissed bool) {
	opening, err := linkio.ReadOne[machine.Opening](stream, 0)
	switch {
	case err != nil:
	case opening.Job != "":
		_ = m.Answer(stream.Context(), stream, opening) // the daemon finds that there is no outcome
	case opening.Launch != nil, opening.Connect != "":
		serveLink(stream, opening)
	case opening.Dismiss:
		m.Shims.EndEach()
	}
	return opening.Dismiss
}

func (m Machine) reachShim(opening machine.Opening) (net.Conn, error) {
	if opening.Launch == nil {
		return m.Shims.Dial(opening.Connect)
	}
	spec, err := m.Spec(*opening.Launch)
	if err != nil {
		return nil, err
	}
	m.Logger.Info("starting a provider", "provider", spec.Recipe.Name, "thread", spec.Thread, "session", spec.Open.Session)
	return m.Shims.Start(spec)
}

// relay passes a link's bytes on, and reads none of them. When either end leaves, the other still gets all that it had sent.
func (m Machine) relay(stream *carrier.Stream, opening machine.Opening) {
	shim, err := m.reachShim(opening)
	if err != nil {
		_ = linkio.WriteOne(stream, machine.Opened{Error: err.Error()})
		return
	}
	defer shim.Close()
	_ = linkio.WriteOne(stream, machine.Opened{}) // if that fails, so does all else
	go func() {
		_, _ = io.Copy(stream, shim)
		_ = stream.Close()
	}()
	go func() {
		<-stream.Context().Done()
		_ = shim.SetWriteDeadline(time.Now().Add(lastFrames))
	}()
	_, _ = io.Copy(shim, stream)
	_, _ = io.Copy(io.Discard, stream)
}
