package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// maxJobs is how many messages may wait for one session. Past that, the editor's input is not read.
const maxJobs = 256

// session is a thread that the editor has open. One goroutine takes both the editor's
// messages and the thread's events, so what it writes is in the order of their causes.
type session struct {
	*agent
	id     string // as the editor knows it, which may be the thread's name
	can    abilities
	jobs   chan job
	over   chan struct{}
	intake sync.Mutex // held to post a job, so that none arrives after the last has been refused

	thread   record.Thread
	view     client.View
	lostAt   time.Time // zero while the link is up
	isClosed bool

	menu           *menu
	offered        offered
	turns          map[string]*turn // by run
	ignoredServers int              // of MCP, which the person has yet to be told of

	voice
	spoken map[string]int // by open item, how many of its bytes the editor has
	requests
}

// job is a message from the editor, and what is to be done with it. An error is the reply.
type job struct {
	message
	do func(*session, context.Context, message) error
}

// opening is what the editor says of a session as it makes, loads or resumes it.
type opening struct {
	Cwd        string
	MCPServers []json.RawMessage
}

func (a *agent) newSession() *session {
	return &session{
		agent: a, can: a.can, jobs: make(chan job, maxJobs), over: make(chan struct{}),
		turns: map[string]*turn{}, spoken: map[string]int{}, requests: requests{shown: map[string]*shownRequest{}},
	}
}

func (s *session) post(j job) {
	s.intake.Lock()
	defer s.intake.Unlock()
	select {
	case <-s.over:
	default:
		select {
		case s.jobs <- j:
			return
		case <-s.over:
		}
	}
	s.peer.refuse(j.message, notOpen(s.id))
}

// create makes a thread, and then lives as its session.
func (s *session) create(ctx context.Context, m message) error {
	var params opening
	if err := cmp.Or(m.decode(&params), s.Revive(ctx)); err != nil {
		return err
	}
	thread, err := s.Daemon.CreateThread(ctx, record.CreateThread{Cwd: params.Cwd, Provider: s.Provider, Mode: s.Mode})
	if err != nil {
		return err
	}
	// Editors make a session whenever their panel opens. Settled, it is in nobody's way until it has a prompt.
	if _, err := s.Daemon.UpdateThread(ctx, thread.ID, record.UpdateThread{Settled: new(true)}); err != nil {
		return err
	}
	s.id = thread.ID
	if err := s.keep(s); err != nil {
		return errors.Join(err, s.Daemon.DeleteThread(ctx, thread.ID))
	}
	return s.live(ctx, m, thread.ID)
}

// live opens the thread, replies to m, and lasts as long as the session. It returns an error only in place of that reply.
func (s *session) live(ctx context.Context, m message, thread string) error {
	following, stop := context.WithCancel(ctx)
	defer stop()
	defer s.refuseTheRest()
	if err := s.Revive(ctx); err != nil {
		return err
	}
	found, err := s.Daemon.Get(ctx, thread)
	if err != nil {
		return err
	}
	s.thread = found.(record.Thread)
	events := s.follow(following)
	first := <-events
	if err := cmp.Or(first.Err, ctx.Err()); err != nil {
		return err
	}
	s.view.Apply(first.Event)
	s.menu = s.menuOf(ctx, menuKey{s.thread.Worker, s.thread.Provider})
	if err := s.open(ctx, m); err != nil {
		return err
	}
	if err := s.serve(ctx, events); err != nil {
		s.abandon(err)
	}
	return nil
}

func (s *session) follow(ctx context.Context) <-chan stream.Next {
	events := make(chan stream.Next)
	followed := s.Daemon.Follow(ctx, s.thread.ID, "")
	go func() {
		defer close(events)
		stream.Forward(ctx, followed, events)
	}()
	return events
}

// open shows the thread as the view has it, with its history for session/load, and replies.
func (s *session) open(ctx context.Context, m message) error {
	var params opening
	if err := cmp.Or(m.decode(&params), s.findThread()); err != nil {
		return err
	}
	s.ignoredServers = len(params.MCPServers)
	state := s.view.State()
	if m.Method == "session/load" {
		if err := s.replay(ctx, state); err != nil {
			return err
		}
	}
	s.menu.await(s.gone)
	result := s.offerSettings()
	if m.Method == "session/new" {
		result["sessionId"] = s.id
	}
	s.peer.reply(m, result)
	if m.Method == "session/resume" {
		s.pickUp(ctx, state)
	}
	s.offerCommands()
	s.showThread()
	s.tellIfElsewhere(params.Cwd)
	s.askAgain(state.Requests)
	return nil
}

// tellIfElsewhere is for a thread that was loaded by its name or id, from an editor that has another project open.
func (s *session) tellIfElsewhere(cwd string) {
	if s.thread.Worker != "" {
		s.tell(severityWarning, fmt.Sprintf("This thread works on worker %s, in %s, and not on the editor's files.", s.thread.Worker, s.thread.Cwd))
		return
	}
	if cwd == "" || cwd == s.thread.Cwd {
		return
	}
	editors, _ := os.Stat(cwd) // one that is missing is the same as no other
	threads, _ := os.Stat(s.thread.Cwd)
	if !os.SameFile(editors, threads) {
		s.tell(severityWarning, fmt.Sprintf("This thread works in %s, and not in the editor's %s.", s.thread.Cwd, cwd))
	}
}

// reopen is for a session that is loaded while it is open. The editor begins its display of it afresh.
func (s *session) reopen(ctx context.Context, m message) error {
	s.withdrawAll("asked again")
	return s.open(ctx, m)
}

func (s *session) findThread() error {
	thread, exists := s.view.Get(s.thread.ID).(record.Thread)
	if !exists {
		return record.NotFound.Errorf("the thread %s has been deleted", s.thread.ID)
	}
	s.thread = thread
	return nil
}

func (s *session) serve(ctx context.Context, events <-chan stream.Next) error {
	for listed := s.menu.listed; !s.isClosed; s.askNext(ctx) {
		select {
		case j := <-s.jobs:
			s.work(ctx, j)
		case next, isOpen := <-events:
			if !isOpen {
				return nil
			}
			if err := s.take(ctx, next); err != nil {
				return err
			}
		case <-listed:
			listed = nil
			s.showThread()
		case <-s.gone:
			for len(s.jobs) > 0 && !s.isClosed {
				s.work(ctx, <-s.jobs)
			}
			return nil
		}
	}
	return nil
}

func (s *session) work(ctx context.Context, j job) {
	if err := j.do(s, ctx, j.message); err != nil {
		s.peer.refuse(j.message, err)
	}
}

func (s *session) take(ctx context.Context, next stream.Next) error {
	if next.Err != nil {
		return s.loseLink(next.Err)
	}
	s.lostAt = time.Time{}
	change := next.Event.Change
	if next.Event.Type == record.EventSnapshot {
		missed, err := s.withMissed(ctx, change.State)
		if err != nil {
			return err
		}
		change.State = missed
	}
	before := map[string]record.Record{}
	for r := range change.All() {
		before[r.Head().ID] = s.view.Get(r.Head().ID)
	}
	next.Event.Change = change
	s.view.Apply(next.Event)
	if err := s.findThread(); err != nil {
		return err
	}
	s.showThread() // first, so that a turn's end comes after its usage
	s.show(ctx, change, before)
	return nil
}

// loseLink returns the error if the stream will not come back.
func (s *session) loseLink(err error) error {
	if stream.IsRefusal(err) {
		return err
	}
	s.view.Disconnected()
	s.lostAt = cmp.Or(s.lostAt, time.Now())
	if time.Since(s.lostAt) > stream.Patience {
		s.failTurns(fmt.Errorf("%w. Another prompt starts a daemon, which takes over whatever is still running", err))
	}
	return nil
}

// close stops only the turns that this editor began. It may have opened the thread just to look at another's.
func (s *session) close(ctx context.Context, m message) error {
	s.isClosed = true
	err := s.stopTurns(ctx)
	s.withdrawAll("left to the inbox")
	for _, t := range s.turns {
		s.peer.reply(t.request, object{"stopReason": "cancelled"})
	}
	if err == nil {
		s.peer.reply(m, object{})
	}
	return err
}

func (s *session) abandon(err error) {
	s.withdrawAll("no longer asked here")
	s.tell(severityError, "This session is over: "+err.Error())
	s.failTurns(err)
}

func (s *session) refuseTheRest() {
	s.forget(s)
	close(s.over)
	s.intake.Lock()
	defer s.intake.Unlock()
	for len(s.jobs) > 0 {
		s.peer.refuse((<-s.jobs).message, notOpen(s.id))
	}
}

func (s *session) update(kind string, update object) {
	update["sessionUpdate"] = kind
	s.peer.notify("session/update", object{"sessionId": s.id, "update": update})
}
