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
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// lockWait is how long Open waits for another process to let go of the file.
	lockWait = 500 * time.Millisecond
	// mmapSize is address space, not memory. Growing the map blocks the writer
	// behind every open reader, so it starts larger than most stores will get.
	mmapSize = 1 << 30
)

// The ways in which a store cannot be used.
var (
	ErrLocked  = errors.New("the store is in use by another process")
	ErrDamaged = errors.New("the store is damaged")
	ErrClosed  = errors.New("the store is closed")
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db        *bolt.DB
	path      string
	retention time.Duration
	epoch     string // names this opening in the log, so that a cursor fits no other history

	mu      sync.Mutex
	queue   []job // bounded by its producers: each waits for its commit
	wake    *sync.Cond
	closing bool
	failure error
	durable int           // the id of the last transaction that is on the disk
	changed chan struct{} // closed and replaced after each
	stopped chan struct{} // closed when the writer is

	// searching has searches take turns, so that however many there are, they leave the writer a core.
	searching sync.Mutex

	// These are the writer's own.
	nextPruning time.Time
	headroom    headroom
}

// Open opens the store at path, creating it if there is none. Changes and
// idempotency keys are kept for retention; history is kept until it is deleted.
func Open(path string, retention time.Duration) (*Store, error) {
	s := &Store{
		path:      path,
		retention: retention,
		epoch:     strings.ToLower(rand.Text()[:8]),
		changed:   make(chan struct{}),
		stopped:   make(chan struct{}),
	}
	s.wake = sync.NewCond(&s.mu)
	if err := guard(func() error { return s.open(path) }); err != nil {
		if s.db != nil {
			err = errors.Join(err, s.db.Close())
		}
		return nil, describe(path, err)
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
		return fmt.Errorf("%s: %w\nIt has been left as it is. Put a backup in its place, or move it aside to start afresh", path, err)
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%s: the disk is full. Nothing that was acknowledged is lost: make room, and start again: %w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (s *Store) open(path string) (err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return err
		}
	}
	options := &bolt.Options{Timeout: lockWait, InitialMmapSize: mmapSize, NoStatistics: true}
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		s.headroom.file, err = os.OpenFile(name, flag, mode)
		return s.headroom.file, err
	}
	if runtime.GOOS == "windows" {
		options.InitialMmapSize = 0 // there, the file grows to the size of the map
	}
	s.db, err = openFile(path, options)
	if err != nil {
		return err
	}
	if err := migrate(s.db, s.epoch); err != nil {
		return err
	}
	return s.db.View(func(tx *bolt.Tx) error {
		s.durable = tx.ID()
		return nil
	})
}

// openFile opens a store that exists, is whole and has a format that can be read.
func openFile(path string, options *bolt.Options) (*bolt.DB, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if info.Size() == 0 { // bbolt would take it for a new store
		return nil, fmt.Errorf("%w: the file is empty", ErrDamaged)
	}
	// Opened in any other way, bbolt at once reads pages that may be past the end of the file.
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, ReadOnly: true})
	if err != nil {
		return nil, whyNotOpen(err)
	}
	err = guard(func() error {
		return db.View(func(tx *bolt.Tx) error {
			if info, err := os.Stat(path); err == nil && info.Size() < tx.Size() {
				return fmt.Errorf("%w: the file is cut short, at %d of %d bytes", ErrDamaged, info.Size(), tx.Size())
			}
			_, err := formatOf(tx)
			return err
		})
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	db, err = bolt.Open(path, 0o600, options)
	return db, whyNotOpen(err)
}

func whyNotOpen(err error) error {
	switch _, fromSystem := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, bolterrors.ErrTimeout):
		return ErrLocked
	case err != nil && !fromSystem:
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}

// create puts a whole new store in place, so that a crash cannot leave half of one.
func create(path string) error {
	draft := fmt.Sprintf("%s.%s.new", path, rand.Text())
	defer os.Remove(draft)
	db, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(initialize), db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a store that another daemon has just made.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory that is open for reading
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Close waits for the queued commits, and closes the file.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.wake.Signal()
	<-s.stopped
	return s.db.Close()
}

// Changed returns a channel that is closed at the next commit. To miss none, take it before reading.
func (s *Store) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// read runs f on a consistent view of durable data.
func read[T any](s *Store, f func(buckets) (T, error)) (result T, err error) {
	var seen int
	err = guard(func() error {
		return s.db.View(func(tx *bolt.Tx) (err error) {
			seen = tx.ID()
			result, err = f(bucketsOf(tx))
			return err
		})
	})
	if errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
		return result, ErrClosed
	}
	// bbolt shows a transaction to readers just before its last sync returns.
	for {
		s.mu.Lock()
		durable := s.durable
		failure := s.failure
		changed := s.changed
		s.mu.Unlock()
		switch {
		case seen <= durable:
			return result, err
		case failure != nil:
			return *new(T), failure
		}
		<-changed
	}
}

// guard turns into an error the panic or memory fault with which bbolt meets a damaged page.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, reason)
		}
	}()
	return f()
}
