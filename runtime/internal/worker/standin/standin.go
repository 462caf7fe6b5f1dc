// Package standin is a worker for tests and benchmarks, whose sessions have no process. All the rest of it is real.
package standin

import (
	"context"
	"log/slog"
	"strconv"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/worker"
)

// Config is one stand-in.
type Config struct {
	Join, Dir string
	Slots     int
	// Prompted plays a turn, and Answered goes on with it.
	Prompted func(*Session, provider.Prompt)
	Answered func(*Session)
}

// Session is a shim's end of a link.
type Session struct {
	*linkio.Conn
	Stream  *carrier.Stream
	Run     string // the latest
	batches uint64
}

// Say sends facts of the latest turn's, as one batch.
func (s *Session) Say(facts ...provider.Fact) {
	var events []provider.Event
	for _, fact := range facts {
		events = append(events, provider.Event{From: provider.Speaker{Run: s.Run}, Fact: fact})
	}
	s.Send(s.Batch(events...))
}

// Batch returns the next.
func (s *Session) Batch(events ...provider.Event) link.Batch {
	s.batches++
	return link.Batch{Number: s.batches, Events: events}
}

// Request returns one that is well formed.
func (s *Session) Request() provider.Asked {
	return provider.Asked{Ref: strconv.FormatUint(s.batches, 10), Ask: record.Ask{
		Kind: record.RequestCommand, Command: "make", Decisions: []record.Decision{record.Allow, record.Deny},
	}}
}

// Run is as worker.Run. Its one provider is the demo.
func Run(ctx context.Context, config Config) error {
	join, err := carrier.ParseJoin(config.Join)
	if err != nil {
		return err
	}
	catalog, err := providers.NewCatalog(nil, providers.Demo, nil, []string{"/dev/null"})
	if err != nil {
		return err
	}
	dir, logger := datadir.Dir(config.Dir), slog.New(slog.DiscardHandler)
	offer := carrier.Offer{Version: "stand-in", Slots: config.Slots, Providers: []record.Provider{{Name: providers.Demo, Available: true, Default: true}}}
	local := machine.New(machine.Config{
		Dir: dir, Catalog: catalog, Shims: shims.New(shims.Config{Dir: dir, Logger: logger}), Offer: func() carrier.Offer { return offer },
	})
	return worker.Run(ctx, worker.Config{Join: join, Installation: join.Name, Logger: logger, Host: host{worker.Machine{Local: local, Logger: logger}, config}})
}

type host struct {
	worker.Machine
	config Config
}

func (host) Heard(time.Duration) {}

func (h host) Serve(stream *carrier.Stream) (isDismissed bool) {
	return h.ServeWith(stream, h.serveLink)
}

func (h host) serveLink(stream *carrier.Stream, opening machine.Opening) {
	if opening.Launch == nil {
		_ = linkio.WriteOne(stream, machine.Opened{Error: "its shim is gone"})
		return
	}
	if err := linkio.WriteOne(stream, machine.Opened{}); err == nil {
		h.play(&Session{Conn: linkio.New(), Stream: stream})
	}
}

func (h host) play(s *Session) {
	s.Start(s.Stream)
	defer s.Close()
	s.Say(provider.Ready{Conversation: "stand-in"})
	for {
		frame, err := linkio.Receive[link.Down](s.Conn)
		if err != nil {
			return
		}
		switch frame := frame.(type) {
		case link.End:
			return
		case link.Sync:
			s.Send(link.Synced{})
		case link.Command:
			h.obey(s, frame)
		}
	}
}

func (h host) obey(s *Session, command link.Command) {
	s.Say(provider.Wrote{Command: command.Number})
	switch told := command.Command.(type) {
	case provider.Prompt:
		s.Run = told.Run
		h.config.Prompted(s, told)
	case provider.Answer:
		h.config.Answered(s)
	}
}
