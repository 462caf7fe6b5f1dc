package persistence

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// job is a write, or with none a turn in the same line.
type job struct {
	write func(buckets) error
	done  func(error)
}

// Commit queues a commit, and calls done from the writer once it is durable.
// After one has failed all fail, since later ones may rest on it.
func (s *Store) Commit(commit *journal.Commit, done func(error)) {
	s.enqueue(job{done: done, write: func(b buckets) error {
		err := b.apply(commit, s.epoch)
		s.prune(b, commit.At)
		return err
	}})
}

// Load gives done a family, once all earlier commits are durable.
func (s *Store) Load(family string, done func(journal.Family, error)) {
	s.enqueue(job{done: func(err error) {
		if err != nil {
			done(journal.Family{}, err)
			return
		}
		done(read(s, func(b buckets) (journal.Family, error) { return b.load(family) }))
	}})
}

// Pending gives done the open sessions, and the pending requests and their threads, once all earlier commits are durable. No commit waits for it.
func (s *Store) Pending(done func(record.State, error)) {
	s.enqueue(job{done: func(error) { go func() { done(read(s, buckets.pending)) }() }})
}

// update writes what is no record, and so is not in the log. It returns once that is durable.
func (s *Store) update(write func(buckets) error) error {
	done := make(chan error, 1)
	s.enqueue(job{write: write, done: func(err error) { done <- err }})
	return <-done
}

func (s *Store) enqueue(j job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		go j.done(ErrClosed)
		return
	}
	s.queue = append(s.queue, j)
	s.wake.Signal()
}

// write is the one writer. It commits whatever is waiting in one transaction, so a busy
// daemon shares each sync. A lone commit waits for nothing.
func (s *Store) write() {
	defer close(s.stopped)
	var err error
	for {
		s.mu.Lock()
		for len(s.queue) == 0 && !s.closing {
			s.wake.Wait()
		}
		group := s.queue
		s.queue = nil
		s.mu.Unlock()
		if len(group) == 0 {
			return
		}
		if err == nil && slices.ContainsFunc(group, func(j job) bool { return j.write != nil }) {
			err = s.commitGroup(group)
		}
		for _, j := range group {
			j.done(err)
		}
	}
}

func (s *Store) commitGroup(group []job) error {
	err := s.db.Update(func(tx *kv.Tx) error {
		for _, j := range group {
			if j.write == nil {
				continue
			}
			if err := j.write(buckets{tx}); err != nil {
				return err
			}
		}
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
	return describe(s.path, err)
}
