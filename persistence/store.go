// Package persistence keeps Reeve's records in one bbolt file: the current
// records, an index of the live ones, each thread's timeline, and a log of
// changes under one sequence, which is what clients stream.
//
// It stores what the ledger decided, and knows none of its rules.
package persistence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// The ways in which a store cannot be used.
var (
	ErrLocked  = kv.ErrLocked
	ErrDamaged = kv.ErrDamaged
	ErrClosed  = kv.ErrClosed
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db        *kv.DB
	path      string
	retention time.Duration
	epoch     string // names this opening in the log, so that a cursor fits no other history

	mu      sync.Mutex
	queue   []job // bounded by its producers: each waits for its commit
	wake    *sync.Cond
	closing bool
	changed chan struct{} // closed and replaced after each transaction
	stopped chan struct{} // closed when the writer is

	// searching has searches take turns, so that however many there are, they leave the writer a core.
	searching sync.Mutex

	prunedAt time.Time // the writer's own
}

// Open opens the store at path, creating it if there is none. Changes and
// idempotency keys are kept for retention; history is kept until it is deleted.
func Open(path string, retention time.Duration) (*Store, error) {
	db, err := kv.Open(path, layout)
	if err != nil {
		return nil, describe(path, err)
	}
	s := &Store{
		db:        db,
		path:      path,
		retention: retention,
		epoch:     strings.ToLower(rand.Text()[:8]),
		changed:   make(chan struct{}),
		stopped:   make(chan struct{}),
	}
	s.wake = sync.NewCond(&s.mu)
	if err := s.migrate(); err != nil {
		return nil, describe(path, errors.Join(err, db.Close()))
	}
	go s.write()
	return s, nil
}

// describe says which store has failed, and what its user can do.
func describe(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no store at %s", path)
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s: %w\nIt has been left as it is. If it is your daemon's store, put a backup in its place, or move it aside to start afresh", path, err)
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%s: the disk is full. Nothing that was acknowledged is lost: make room, and start again: %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Close waits for the queued commits, and closes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.wake.Signal()
	<-s.stopped
	return describe(s.path, s.db.Close())
}

// Failure returns why nothing more can be stored, or nil. A flush can fail between commits.
func (s *Store) Failure() error { return describe(s.path, s.db.Failure()) }

// Changed returns a channel that is closed at the next commit. To miss none, take it before reading.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// read runs f on a consistent view of durable data.
func read[T any](s *Store, f func(buckets) (T, error)) (result T, err error) {
	err = s.db.View(func(tx *kv.Tx) (err error) {
		result, err = f(buckets{tx})
		return err
	})
	return result, err
}
