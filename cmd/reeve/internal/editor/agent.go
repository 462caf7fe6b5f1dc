// Package editor is Reeve as an agent of the Agent Client Protocol, version 1. Each of the editor's sessions is a thread.
//
// It owns the protocol, and stores nothing: all that it shows comes from a thread's stream, and
// the daemon decides every race. It knows the daemon only through package client.
package editor

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

const (
	protocolVersion = 1
	// maxSessions is how many one editor may have open. Each takes one of the daemon's streams.
	maxSessions = 256
	// farewell is how long what the editor sent last may take, once it has gone.
	farewell = 15 * time.Second
)

// Options say what is served.
type Options struct {
	Daemon *client.Client
	// Revive starts another daemon, if that one has gone.
	Revive  func(context.Context) error
	Version string
	// Provider and Mode are those of new threads. Either may be empty, for the daemon's default.
	Provider string
	Mode     record.Mode
}

// abilities are what the editor has, beyond what every client must.
type abilities struct{ forms, notices bool }

type agent struct {
	Options
	peer     *peer
	can      abilities     // only the reader uses it, and each session has a copy
	gone     chan struct{} // closed once the editor will send no more
	underway sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session // by the id that the editor uses
	menus    map[menuKey]*menu
}

// Serve returns once the input or ctx has ended. That stops no work: the daemon keeps it going.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := &agent{Options: options, peer: newPeer(out), gone: make(chan struct{}), sessions: map[string]*session{}, menus: map[menuKey]*menu{}}
	ended := make(chan error, 1)
	go func() {
		err := a.peer.read(in, func(m message) { a.handle(ctx, m) })
		close(a.gone)
		overdue := time.AfterFunc(farewell, cancel)
		defer overdue.Stop()
		a.underway.Wait()
		ended <- err
	}()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

// handle waits for no daemon. What concerns a session goes to that, in order.
func (a *agent) handle(ctx context.Context, m message) {
	var err error
	switch m.Method {
	case "initialize":
		err = a.initialize(m)
	case "session/new":
		s := a.newSession()
		a.inBackground(m, func() error { return s.create(ctx, m) })
	case "session/list":
		a.inBackground(m, func() error { return a.list(ctx, m) })
	case "session/load", "session/resume":
		err = a.load(ctx, m)
	case "session/prompt":
		err = a.pass(m, (*session).prompt)
	case "session/cancel":
		err = a.pass(m, (*session).cancel)
	case "session/close":
		err = a.pass(m, (*session).close)
	case "session/set_mode":
		err = a.pass(m, (*session).setMode)
	case "session/set_config_option":
		err = a.pass(m, (*session).setOption)
	default:
		err = &rpcError{Code: codeNoMethod, Message: fmt.Sprintf("Reeve has no method %.100q", m.Method)}
	}
	if err != nil {
		a.peer.refuse(m, err)
	}
}

func (a *agent) inBackground(m message, do func() error) {
	a.underway.Go(func() {
		if err := do(); err != nil {
			a.peer.refuse(m, err)
		}
	})
}

func (a *agent) initialize(m message) error {
	var params struct {
		ClientCapabilities struct {
			Elicitation struct{ Form *struct{} }
			Session     struct{ Notices *struct{} }
		}
	}
	if err := m.decode(&params); err != nil {
		return err
	}
	has := params.ClientCapabilities
	a.can = abilities{forms: has.Elicitation.Form != nil, notices: has.Session.Notices != nil}
	a.peer.reply(m, object{
		"protocolVersion": protocolVersion,
		"agentInfo":       object{"name": "reeve", "title": "Reeve", "version": a.Version},
		"authMethods":     []object{},
		"agentCapabilities": object{
			"loadSession":         true,
			"promptCapabilities":  object{"image": true, "embeddedContext": true},
			"sessionCapabilities": object{"list": object{}, "resume": object{}, "close": object{}},
		},
	})
	return nil
}

func sessionIDOf(m message) (string, error) {
	var params struct{ SessionID string }
	if err := m.decode(&params); err != nil {
		return "", err
	}
	if params.SessionID == "" {
		return "", record.Invalid.Errorf("%s needs a sessionId", m.Method)
	}
	return params.SessionID, nil
}

func (a *agent) pass(m message, do func(*session, context.Context, message) error) error {
	id, err := sessionIDOf(m)
	if err != nil {
		return err
	}
	s := a.find(id)
	if s == nil {
		return notOpen(id)
	}
	if m.Method == "session/close" {
		a.forget(s) // at once, so that a load which follows it opens the thread afresh
	}
	s.post(job{m, do})
	return nil
}

func notOpen(id string) error {
	return record.NotFound.Errorf("the session %.100q is not open here: load it, or begin another", id)
}

// load has the session take messages at once, and those wait until it has opened.
func (a *agent) load(ctx context.Context, m message) error {
	id, err := sessionIDOf(m)
	if err != nil {
		return err
	}
	if s := a.find(id); s != nil {
		s.post(job{m, (*session).reopen})
		return nil
	}
	s := a.newSession()
	s.id = id
	if err := a.keep(s); err != nil {
		return err
	}
	a.inBackground(m, func() error { return s.live(ctx, m, record.KindThread.ID(id)) })
	return nil
}

func (a *agent) find(id string) *session {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[id]
}

func (a *agent) keep(s *session) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.sessions) >= maxSessions {
		return record.LimitReached.Errorf("this editor already has %d sessions open: close some, or restart it", maxSessions)
	}
	a.sessions[s.id] = s
	return nil
}

func (a *agent) forget(s *session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions[s.id] == s {
		delete(a.sessions, s.id)
	}
}
