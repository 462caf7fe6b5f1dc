package clerk

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// A thread stays outside only while whoever has it keeps a request open. The kernel ends that of a program
// that dies, and not that of one which is merely paused. So no kill leaves a thread outside, or its tasks running.

// absenceGrace is how long a thread stays outside with nobody present, which covers a restart or a dropped connection.
const absenceGrace = 5 * time.Second

type presences struct {
	sync.Mutex
	of         map[string]*presence // by thread
	areExcused bool
}

type presence struct {
	requests int
	absence  *time.Timer // while there are none
}

// HandOff gives a thread to its provider's own terminal. It returns once none of Reeve's processes has the conversation.
func (c *Clerk) HandOff(ctx context.Context, thread record.Thread, caller command.Caller) (record.Handoff, error) {
	if thread.Worker != "" {
		return record.Handoff{}, record.Unsupported.Errorf(
			"thread %s is on worker %s, and so is its conversation: to open it here, first use 'reeve fork %[1]s --worker local'", thread.Handle(), thread.Worker)
	}
	provider, err := c.Fleet.Local.Catalog.Find(thread.Provider)
	if err != nil {
		return record.Handoff{}, err
	}
	if _, err := provider.Handoff(thread); err != nil {
		return record.Handoff{}, err
	}
	reply, err := c.Submit(thread, command.Command{Caller: caller, Intent: command.HandOff{}})
	if err != nil {
		return record.Handoff{}, err
	}
	c.addPresence(thread.ID, 1)
	defer c.addPresence(thread.ID, -1)
	if reply.ID != "" {
		gone := make(chan struct{})
		c.Fleet.Local.Shims.End(reply.ID, func() { close(gone) })
		select {
		case <-gone:
		case <-ctx.Done():
			return record.Handoff{}, desk.ErrStopped
		}
	}
	thread, err = c.Thread(thread.ID) // a run may have changed its conversation just before
	if err != nil {
		return record.Handoff{}, err
	}
	return provider.Handoff(thread)
}

// BePresent keeps a thread outside until ctx ends. It returns the thread then, or as soon as that is no longer outside.
func (c *Clerk) BePresent(ctx context.Context, thread record.Thread) (record.Thread, error) {
	id := thread.ID
	c.addPresence(id, 1)
	defer c.addPresence(id, -1)
	err := c.Await(ctx, func() (isBack bool, err error) {
		thread, err = c.Thread(id)
		return thread.Outside == "", err
	})
	return thread, err
}

// ExpectPresences is for the threads that an earlier daemon has left outside.
func (c *Clerk) ExpectPresences() error {
	outside, err := c.Store.Outside()
	for _, id := range outside {
		c.expectPresence(id)
	}
	return err
}

// ExcuseAbsences is for a restart, during which nobody can be present. The next daemon begins each grace afresh.
func (c *Clerk) ExcuseAbsences() {
	c.presences.Lock()
	defer c.presences.Unlock()
	c.presences.areExcused = true
}

func (c *Clerk) expectPresence(thread string) { c.addPresence(thread, 0) }

func (c *Clerk) addPresence(thread string, requests int) {
	all := &c.presences
	all.Lock()
	defer all.Unlock()
	p := &presence{requests: requests}
	if earlier := all.of[thread]; earlier != nil {
		p.requests += earlier.requests
		if earlier.absence != nil {
			earlier.absence.Stop()
		}
	}
	if p.requests == 0 {
		p.absence = time.AfterFunc(absenceGrace, func() { c.takeBackFromAbsent(thread, p) })
	}
	if all.of == nil {
		all.of = map[string]*presence{}
	}
	all.of[thread] = p
}

func (c *Clerk) takeBackFromAbsent(thread string, p *presence) {
	all := &c.presences
	all.Lock()
	defer all.Unlock()
	hasReturned := all.of[thread] != p // just as the timer fired
	if hasReturned || all.areExcused {
		return
	}
	delete(all.of, thread)
	_, err := desk.Apply[record.Thread](c.Desk, record.KindThread, thread, command.Command{Caller: command.Caller{Daemon: true}, Intent: command.TakeBack{}})
	if err != nil && !errors.Is(err, record.NotFound) && !errors.Is(err, record.Unavailable) && !errors.Is(err, persistence.ErrClosed) {
		c.Logger.Error("a thread could not be taken back", "thread", thread, "error", err)
	}
}
