package sim

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"
)

// maxNap is how many steps a task may be held back for, as if its thread had been descheduled.
const maxNap = 300

// scheduler picks, by its seed alone, what happens next.
type scheduler struct {
	rand    *rand.Rand
	napOdds int // one step in this many starts a nap; zero for none
	ready   []*task
	napping []*task
	steps   int
	hash    uint64

	now    time.Time
	slept  time.Duration // which the timers do not count
	wokeAt time.Duration // from the last sleep, by the awake clock
	timers []*timer      // soonest first

	current *coroutine // nil unless an actor is running
	idle    *[]*coroutine
}

// task is something that can take a step: an actor with mail, the disk, a pipe.
type task struct {
	step      func() (more bool)
	coroutine *coroutine
	queued    bool
	wakeAt    int
}

type timer struct {
	at    time.Time
	fire  func()
	owner *daemon // nil for a provider's
	// A punctual one fires as its time comes, and not at a step of its own, which time could overtake.
	punctual bool
	remote   bool // it is on a worker, and so runs on while the daemon's machine sleeps
}

// coroutine runs one actor's production mailbox, and can be paused within a message.
type coroutine struct {
	task   task
	actor  *simActor
	work   func()
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
}

// wake gives a task a turn, unless one is coming.
func (s *scheduler) wake(t *task) {
	if !t.queued {
		t.queued = true
		s.ready = append(s.ready, t)
	}
}

// later does something at a step of its own.
func (s *scheduler) later(do func()) {
	s.wake(&task{step: func() bool { do(); return false }})
}

func (s *scheduler) quiet() bool { return len(s.ready) == 0 && len(s.napping) == 0 }

func (s *scheduler) step() {
	s.endNaps()
	i, last := s.rand.IntN(len(s.ready)), len(s.ready)-1
	t := s.ready[i]
	s.ready[i], s.ready = s.ready[last], s.ready[:last]
	if t.coroutine != nil && t.coroutine.actor.daemon.stopped {
		d := t.coroutine.actor.daemon
		d.parked = append(d.parked, t)
		return
	}
	if s.napOdds > 0 && last > 0 && s.rand.IntN(s.napOdds) == 0 {
		t.wakeAt = s.steps + s.rand.IntN(maxNap)
		s.napping = append(s.napping, t)
		return
	}
	s.steps++
	t.queued = false
	if t.step() {
		s.wake(t)
	}
}

func (s *scheduler) endNaps() {
	still := s.napping[:0]
	for _, t := range s.napping {
		if t.wakeAt <= s.steps || len(s.ready) == 0 {
			s.ready = append(s.ready, t)
		} else {
			still = append(still, t)
		}
	}
	s.napping = still
}

// dispatch runs an actor's mailbox, a pause at a time. Coroutines are reused,
// since growing a new one's stack costs more than most steps.
func (s *scheduler) dispatch(actor *simActor, work func()) {
	var c *coroutine
	if last := len(*s.idle) - 1; last >= 0 {
		c = (*s.idle)[last]
		*s.idle = (*s.idle)[:last]
	} else {
		c = newCoroutine()
	}
	c.actor = actor
	c.work = work
	c.task.queued = false // a daemon's death may have taken it off the queue
	s.wake(&c.task)
}

func newCoroutine() *coroutine {
	c := &coroutine{}
	c.task = task{coroutine: c, step: c.step}
	c.resume, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		for c.yield = yield; ; {
			c.work()
			c.work = nil
			if !yield(struct{}{}) {
				return
			}
		}
	})
	return c
}

func (c *coroutine) step() (more bool) {
	s := &c.actor.daemon.w.scheduler
	s.current = c
	c.resume()
	s.current = nil
	if c.work == nil {
		*s.idle = append(*s.idle, c)
	}
	return c.work != nil
}

// pause lets anything else run before the current actor goes on.
func (s *scheduler) pause() {
	if s.current != nil {
		s.current.yield(struct{}{})
	}
}

// abandon frees a dead daemon's coroutines. They run on to their end, but nothing hears them.
func (s *scheduler) abandon(d *daemon) {
	doomed := func(t *task) bool { return t.coroutine != nil && t.coroutine.actor.daemon == d }
	tasks := slices.Concat(s.ready, s.napping)
	s.ready = slices.DeleteFunc(s.ready, doomed)
	s.napping = slices.DeleteFunc(s.napping, doomed)
	for _, t := range tasks {
		for more := doomed(t); more; {
			more = t.step()
		}
	}
	s.timers = slices.DeleteFunc(s.timers, func(t *timer) bool { return t.owner == d })
}

func (s *scheduler) after(d time.Duration, owner *daemon, fire func()) (cancel func()) {
	return s.set(&timer{fire: fire, owner: owner}, d)
}

func (s *scheduler) set(t *timer, d time.Duration) (cancel func()) {
	t.at = s.now.Add(d)
	place := slices.IndexFunc(s.timers, func(other *timer) bool { return other.at.After(t.at) })
	if place < 0 {
		place = len(s.timers)
	}
	s.timers = slices.Insert(s.timers, place, t)
	return func() { s.timers = slices.DeleteFunc(s.timers, func(other *timer) bool { return other == t }) }
}

// advance jumps to the next timer, or to the deadline if that is sooner, and reports
// whether it got there. Like a real timer, one that has fired can no longer be cancelled.
func (s *scheduler) advance(deadline time.Time) (arrived bool) {
	if len(s.timers) == 0 || s.timers[0].at.After(deadline) {
		s.now = latest(s.now, deadline)
		return true
	}
	s.fire(0)
	return false
}

func (s *scheduler) fire(i int) {
	t := s.timers[i]
	s.timers = slices.Delete(s.timers, i, i+1)
	s.now = latest(s.now, t.at)
	if t.punctual {
		t.fire()
	} else {
		s.later(t.fire)
	}
}

var beginning = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func (s *scheduler) awake() time.Duration { return s.now.Sub(beginning) - s.slept }

// sleep moves the wall clock, and those of other machines.
func (s *scheduler) sleep(d time.Duration) {
	end := s.now.Add(d)
	isDue := func(t *timer) bool { return t.remote && !t.at.After(end) }
	for i := slices.IndexFunc(s.timers, isDue); i >= 0; i = slices.IndexFunc(s.timers, isDue) {
		s.fire(i)
	}
	s.now = end
	s.slept += d
	s.wokeAt = s.awake()
	for _, t := range s.timers {
		if !t.remote {
			t.at = t.at.Add(d)
		}
	}
	slices.SortStableFunc(s.timers, func(a, b *timer) int { return a.at.Compare(b.at) })
}

// mix adds to the trace hash, by FNV-1a.
func (s *scheduler) mix(texts ...string) {
	for _, text := range texts {
		for i := range len(text) {
			s.hash = (s.hash ^ uint64(text[i])) * 1099511628211
		}
	}
}
