package kv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/google/btree"
	bolt "go.etcd.io/bbolt"
)

// A copy is made key by key, so it has no free pages, and nothing that was deleted. It goes in slices, each in a transaction of its own,
// while every flush is also made in the part that has been copied. So it ends up as the tables are when it is finished.

const (
	// sliceBytes is about how much a slice copies, counting entryBytes for each entry. A flush may wait for one.
	sliceBytes = 512 << 10
	entryBytes = 256
	// slicesPerSync keeps the last sync short, since updates wait for that one.
	slicesPerSync = 8
)

// Changes are how a copy differs from the tables.
type Changes struct {
	// First is called once it is this copy's turn. It may update the tables.
	First func() error
	// Value returns what the copy is to have for an entry that is there when it begins, or nil for nothing.
	Value func(tx *Tx, table int, key, value []byte) []byte
	// Last sees the tables as they end up. What it writes goes only to the copy.
	Last func(*Tx) error
}

// copier is a copy that is being made.
type copier struct {
	Changes
	tables []string
	file   *boltFile

	// All has been copied that comes before this key of this table.
	table int
	next  []byte
	// added is how much flushes have put ahead of that in its table since the last slice.
	// The next copies that much more, or a flood of text could keep the end out of reach.
	added int

	failure error // of following a flush
}

// newCopier takes an empty file, which closing the copier's own closes.
func newCopier(handle *os.File, tables []string, changes Changes) (*copier, error) {
	options := writable()
	options.OpenFile = func(string, int, fs.FileMode) (*os.File, error) { return handle, nil }
	options.NoSync = true
	options.NoGrowSync = true
	file, err := bolt.Open(handle.Name(), 0o600, options)
	return &copier{Changes: changes, tables: tables, file: &boltFile{file, handle}}, err
}

// copySlice is for a caller that keeps flushes waiting.
func (c *copier) copySlice(from *Tx) error {
	return c.file.Update(func(to *bolt.Tx) error {
		bucket, err := openBucket(to, c.tables[c.table])
		if err != nil {
			return err
		}
		bucket.FillPercent = 1
		left := sliceBytes + c.added
		c.added = 0
		for key, value := range from.Table(c.table).From(c.next) {
			if left <= 0 {
				c.next = bytes.Clone(key)
				return nil
			}
			left -= entryBytes + len(value)
			if err := write(bucket, key, c.Value(from, c.table, key, value)); err != nil {
				return err
			}
		}
		c.table++
		c.next = nil
		return nil
	})
}

// follow makes those edits of a flush that the slices have passed.
func (c *copier) follow(edits pending) {
	passed := make(pending, len(edits))
	copy(passed[:min(c.table, len(passed))], edits)
	if c.table < len(edits) && edits[c.table] != nil {
		passed[c.table] = btree.NewG(degree, byKey)
		edits[c.table].Ascend(func(e *edit) bool {
			if bytes.Compare(e.key, c.next) < 0 {
				passed[c.table].ReplaceOrInsert(e)
			} else if e.value != nil {
				c.added += entryBytes + len(e.value)
			}
			return true
		})
	}
	if c.failure == nil {
		c.failure = writeFile(c.file.DB, c.tables, passed, 0)
	}
}

// finish adds the sequences and the last changes. It returns where the last page ends.
func (c *copier) finish(db *DB, salt uint64) (size int64, err error) {
	var last pending
	err = db.View(func(from *Tx) error {
		for i := range c.tables {
			from.Table(i).setSequence(from.Table(i).Sequence())
		}
		err := c.Last(from)
		last = from.pending()
		return err
	})
	if err := cmp.Or(err, c.failure); err != nil {
		return 0, err
	}
	if err := writeFile(c.file.DB, c.tables, last, salt); err != nil {
		return 0, err
	}
	err = c.file.View(func(tx *bolt.Tx) error {
		size = tx.Size()
		return nil
	})
	// Told not to grow the file ahead, bbolt leaves out a last page that it has never written.
	if info, _ := c.file.handle.Stat(); err == nil && (info == nil || info.Size() < size) {
		err = c.file.handle.Truncate(size)
	}
	return size, err
}

// makeCopy makes a copy, and calls then while nothing more can be written.
func (db *DB) makeCopy(ctx context.Context, c *copier, synced bool, then func() error) error {
	if err := db.Flush(); err != nil {
		return err
	}
	db.setCopier(c)
	defer db.setCopier(nil)
	for slices := 1; c.table < len(db.tables); slices++ {
		db.flushing.Lock()
		err := cmp.Or(c.failure, db.View(c.copySlice))
		db.flushing.Unlock()
		if err == nil && synced && (slices%slicesPerSync == 0 || c.table == len(db.tables)) {
			err = c.file.Sync()
		}
		if err := cmp.Or(err, ctx.Err(), db.Failure()); err != nil {
			return err
		}
	}
	db.writing.Lock()
	defer db.writing.Unlock()
	db.flushPending()
	if err := db.Failure(); err != nil {
		return err
	}
	db.setCopier(nil)
	return then()
}

func (db *DB) setCopier(c *copier) {
	db.flushing.Lock()
	defer db.flushing.Unlock()
	db.copy = c
}

// Compact replaces the file with a copy, while views and updates go on. A kill at any point leaves one or the other whole.
func (db *DB) Compact(ctx context.Context, changes Changes) error {
	db.copying.Lock()
	defer db.copying.Unlock()
	// After Close, the draft may be another process's.
	if err := db.Failure(); err != nil {
		return err
	}
	if err := changes.First(); err != nil {
		return err
	}
	draft := db.path + compactedSuffix
	handle, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	c, err := newCopier(handle, db.tables, changes)
	if err != nil {
		return err
	}
	unused := c.file
	c.failure = c.file.Update(reserveWAL) // now, while no update waits for that
	err = db.makeCopy(ctx, c, true, func() error {
		if _, err := c.finish(db, newSalt()); err != nil {
			return err
		}
		old := db.state.Load().file
		err := db.switchTo(c.file, draft)
		if db.state.Load().file != old {
			unused = old
		}
		return err
	})
	return errors.Join(err, closeReplaced(unused)) // which waits for its views
}

// switchTo is for a caller that has flushed, and keeps updates waiting.
func (db *DB) switchTo(next *boltFile, draft string) error {
	old := db.state.Load().file
	copyAccess(old.handle, next.handle)
	next.NoSync = false
	next.NoGrowSync = false
	if err := next.Sync(); err != nil {
		return err
	}
	file, notReplaced := replace(old, next, draft, db.path)
	if file == nil {
		return db.failIf(notReplaced)
	}
	err := errors.Join(db.continueIn(file), syncName(db.path))
	return cmp.Or(db.failIf(err), notReplaced)
}

// Backup is a copy in the temporary directory. Closing it removes it.
type Backup struct {
	*io.SectionReader
	file *boltFile
	path string
}

// Backup makes one while views and updates go on.
func (db *DB) Backup(ctx context.Context, changes Changes) (*Backup, error) {
	db.copying.Lock()
	defer db.copying.Unlock()
	if err := changes.First(); err != nil {
		return nil, err
	}
	handle, err := os.CreateTemp("", "reeve-backup-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(handle.Name()) // so that not even a crash leaves it, where an open file can be removed
	c, err := newCopier(handle, db.tables, changes)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(handle.Name()))
	}
	backup := &Backup{file: c.file, path: handle.Name()}
	err = db.makeCopy(ctx, c, false, func() error {
		size, err := c.finish(db, 0)
		backup.SectionReader = io.NewSectionReader(handle, 0, size)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, backup.Close())
	}
	return backup, nil
}

// Close implements io.Closer.
func (b *Backup) Close() error { return errors.Join(b.file.Close(), os.RemoveAll(b.path)) }
