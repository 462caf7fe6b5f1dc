package kv

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// This file is how the bbolt file is made, opened and put in place.

const (
	// lockWait is how long Open waits for another process to let go of the file.
	lockWait = 500 * time.Millisecond
	// mmapSize is address space, not memory. Growing the map blocks a flush
	// behind every open reader, so it starts larger than most stores will get.
	mmapSize = 1 << 30

	// These end the names of drafts, which are beside the file.
	createdSuffix   = ".new"
	compactedSuffix = ".compacting"
)

// boltFile is a bbolt file, with the handle that bbolt has for it.
type boltFile struct {
	*bolt.DB
	handle *os.File
}

func writable() *bolt.Options {
	if runtime.GOOS == "windows" { // there, the file grows to the size of the map
		return &bolt.Options{Timeout: lockWait}
	}
	return &bolt.Options{Timeout: lockWait, InitialMmapSize: mmapSize}
}

// openFile opens one that exists, is whole and is accepted.
func openFile(path string, layout Layout, options *bolt.Options) (*boltFile, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if info.Size() == 0 { // bbolt would take it for a new store
		return nil, fmt.Errorf("%w: the file is empty", ErrDamaged)
	}
	// Opened in any other way, bbolt at once reads pages that may be past the end of the file.
	file, err := lock(path, &bolt.Options{Timeout: lockWait, ReadOnly: true})
	if err != nil {
		return nil, err
	}
	err = guard(func() error {
		return file.View(func(tx *bolt.Tx) error {
			if info, err := os.Stat(path); err == nil && info.Size() < tx.Size() {
				return fmt.Errorf("%w: the file is cut short, at %d of %d bytes", ErrDamaged, info.Size(), tx.Size())
			}
			return layout.Accept(newTx(layout.Tables, tx, nil))
		})
	})
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return lock(path, options)
}

// lock opens a file with bbolt, which waits for its lock.
func lock(path string, options *bolt.Options) (*boltFile, error) {
	file := &boltFile{}
	options.OpenFile = func(name string, flag int, mode fs.FileMode) (_ *os.File, err error) {
		file.handle, err = os.OpenFile(name, flag, mode)
		return file.handle, err
	}
	err := guard(func() (err error) {
		file.DB, err = bolt.Open(path, 0o600, options)
		return err
	})
	switch _, fromSystem := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case fromSystem, errors.Is(err, ErrDamaged):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	// A compaction lets go of the old file's lock, and holds the new one's.
	opened, _ := file.handle.Stat() // nil is the same as no file
	if now, _ := os.Stat(path); !os.SameFile(opened, now) {
		return nil, errors.Join(ErrLocked, file.Close())
	}
	return file, nil
}

// create puts a whole new file in place, so that a crash cannot leave half of one.
func create(path string, layout Layout) error {
	draft := path + "." + rand.Text() + createdSuffix
	defer os.Remove(draft)
	file, err := bolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	var first *Tx
	err = file.View(func(base *bolt.Tx) error {
		first = newTx(layout.Tables, base, nil)
		return layout.Initialize(first)
	})
	if err == nil {
		err = writeFile(file, layout.Tables, first.pending(), 0)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a store that another daemon has just made.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncName(path)
}

// removeDrafts removes what a kill has left, for a caller that has the file's lock. The store works even if they stay.
func removeDrafts(path string) {
	_ = os.Remove(path + compactedSuffix)
	// That of a creation can be a second name for the file, and would keep deleted text after a compaction. Any other may be in use.
	file, _ := os.Stat(path) // nil is the same as no file
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, filepath.Base(path)+".") || !strings.HasSuffix(name, createdSuffix) {
			continue
		}
		if info, _ := entry.Info(); os.SameFile(file, info) {
			_ = os.Remove(filepath.Join(filepath.Dir(path), name))
		}
	}
}

// replace gives a new file the path of an old one. Both are open. It returns whichever then has that path, open, or nil if that cannot be.
func replace(old, next *boltFile, from, to string) (*boltFile, error) {
	if runtime.GOOS == "windows" { // which renames no file that is open
		err := errors.Join(old.Close(), next.Close(), os.Rename(from, to))
		reopened, openErr := lock(to, writable())
		return reopened, errors.Join(err, openErr)
	}
	if err := os.Rename(from, to); err != nil {
		return old, err
	}
	return next, nil
}

// syncName makes a file's entry in its directory durable.
func syncName(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a directory that is open for reading
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
