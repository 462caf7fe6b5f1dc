// Package worker is the process that lends a machine to a daemon. It launches shims, carries their links, and does jobs.
//
// It keeps no account of any of that, and so can be killed at any moment. Its shims end by themselves if the daemon stays unheard.
package worker

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
)

const (
	// redialWait is the pause between attempts, and refusedWait that after a refusal.
	redialWait  = 500 * time.Millisecond
	refusedWait = 2 * time.Second
	// dialTimeout bounds each step of one. It is short, so that a worker is soon back once a cut is mended.
	dialTimeout = 3 * time.Second
)

var (
	// ErrRemoved says that the daemon no longer knows this worker.
	ErrRemoved = errors.New("the daemon has removed this worker, or does not know its join string")
	// ErrRefused says that it cannot serve it as it is.
	ErrRefused = errors.New("the daemon has refused this worker")
)

// Config is one worker's.
type Config struct {
	Join         carrier.Join
	Installation string
	Host         Host
	Logger       *slog.Logger
}

type worker struct {
	Config
	process     string
	isDismissed atomic.Bool
}

// refusal is the daemon's.
type refusal struct{ carrier.Welcome }

func (r refusal) Error() string { return r.Refusal }

// Run keeps a worker connected until ctx ends, when it returns nil, or until the daemon will never serve it.
func Run(ctx context.Context, config Config) error {
	w := &worker{Config: config, process: rand.Text()}
	for lastLogged := ""; ; {
		hasJoined, err := w.connect(ctx)
		refused, isRefused := errors.AsType[refusal](err)
		wait := redialWait
		switch {
		case w.isDismissed.Load(), errors.Is(err, nats.ErrAuthorization):
			return ErrRemoved
		case ctx.Err() != nil:
			return nil //nolint:nilerr // ending is what broke the connection
		case isRefused && !refused.ForNow:
			return fmt.Errorf("%w: %w", ErrRefused, err)
		case isRefused:
			wait = refusedWait
		}
		if kind := kindOf(err); hasJoined || kind != lastLogged {
			lastLogged = kind
			w.Logger.Warn("not connected, and trying again", "daemon", w.Join.Address, "reason", err)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// kindOf leaves out the ports, which differ at each attempt.
func kindOf(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

var errHungUp = errors.New("the daemon has hung up")

// connect makes one connection, and returns once it has failed.
func (w *worker) connect(ctx context.Context) (hasJoined bool, _ error) {
	var conn *nats.Conn
	var up string
	mux := carrier.NewMux(carrier.Config{
		Publish: func(frame []byte) error { return conn.Publish(up, frame) }, Answered: w.Host.Heard, Failed: func(error) {},
		Serve: func(stream *carrier.Stream) {
			defer stream.Close()
			if w.Host.Serve(stream) {
				w.isDismissed.Store(true)
			}
		},
	})
	conn, err := nats.Connect("tls://"+w.Join.Address,
		nats.UserInfo(w.Join.Name, w.Join.Secret), nats.Secure(w.Join.TLS()), nats.TLSHandshakeFirst(), nats.SkipHostLookup(),
		nats.NoReconnect(), nats.Timeout(dialTimeout), nats.FlusherTimeout(2*link.Silence), nats.SetCustomDialer(dialer{ctx}),
		nats.ClosedHandler(func(*nats.Conn) { mux.Fail(errHungUp) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { mux.Fail(err) }))
	if err != nil {
		return false, err
	}
	defer func() { go conn.Close() }() // on a link that is cut, it waits for the flusher
	id, err := conn.GetClientID()
	if err != nil {
		return false, err
	}
	up, down := carrier.Subjects(w.Join.Name, id)
	joined, sentAt := make(chan struct{}), w.Host.Now()
	_, err = conn.Subscribe(down, func(message *nats.Msg) {
		select {
		case <-joined:
			mux.Receive(message.Data)
		default:
			if err := w.takeWelcome(message.Data, sentAt); err != nil {
				mux.Fail(err)
			}
			close(joined)
		}
	})
	hello, _ := json.Marshal(carrier.Hello{Protocol: carrier.Protocol, Link: link.Version, Installation: w.Installation, Process: w.process, Offer: w.Host.Offer()})
	if err := errors.Join(err, conn.Publish(up, hello)); err != nil {
		return false, err
	}
	return w.keepPinging(ctx, mux, joined), mux.Err()
}

func (w *worker) takeWelcome(message []byte, sentAt time.Duration) error {
	var welcome carrier.Welcome
	if err := json.Unmarshal(message, &welcome); err != nil {
		return fmt.Errorf("the daemon's welcome cannot be read: %w", err)
	}
	if welcome.Refusal != "" {
		return refusal{welcome}
	}
	w.Host.Heard(sentAt)
	w.Host.Joined(welcome)
	w.Logger.Info("joined", "daemon", w.Join.Address, "name", w.Join.Name)
	return nil
}

// keepPinging lasts as long as the connection.
func (w *worker) keepPinging(ctx context.Context, mux *carrier.Mux, welcomed <-chan struct{}) (hasJoined bool) {
	ticker := time.NewTicker(carrier.Beat)
	defer ticker.Stop()
	for {
		select {
		case <-welcomed:
			hasJoined = mux.Err() == nil
			welcomed = nil
		case <-ticker.C:
			mux.Tick()
			if hasJoined {
				go mux.Ping(w.Host.Now()) // on a link that is cut, it may wait until this loop gives up
			}
		case <-ctx.Done():
			mux.Fail(ctx.Err())
			return hasJoined
		case <-mux.Done():
			return hasJoined
		}
	}
}

// dialer gives up when the worker is stopped.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(d.ctx, network, address)
}
