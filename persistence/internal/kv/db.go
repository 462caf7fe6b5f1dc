// Package kv keeps tables of ordered keys in one bbolt file, behind a write-ahead log.
//
// A bbolt transaction rewrites a page for each level of each table that it touches, and syncs twice. So an
// update is appended to the log with one sync, and is read from memory until a flush makes many in one transaction.
//
// It knows nothing of what the tables hold.
package kv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A flush is due at the first of these. They bound the memory that is held, and how long a flush keeps an update waiting.
const (
	flushAfter = time.Second
	flushBytes = walSize * 3 / 4
	flushKeys  = 1000
)

// The ways in which a file cannot be used.
var (
	ErrLocked  = errors.New("the store is in use by another process")
	ErrDamaged = errors.New("the store is damaged")
	ErrClosed  = errors.New("the store is closed")
)

// Layout describes a kind of file.
type Layout struct {
	// Tables are named by their places in this list, to which only the end may be added. One that the file lacks is empty.
	Tables []string
	// Initialize fills a new file. Accept sees one that exists, before anything is written or its log is read.
	Initialize, Accept func(*Tx) error
}

// DB is an open file. It is safe for concurrent use.
type DB struct {
	path   string
	tables []string
	state  atomic.Pointer[state]

	copying sync.Mutex // for the whole of a copy, and taken before writing

	writing sync.Mutex // for an update or a flush
	wal     wal
	timer   *time.Timer // of the next flush

	flushing sync.Mutex // for a flush or a slice of a copy, and taken after writing
	copy     *copier    // while one is being made
}

// state is all that is durable at one moment. It never changes.
type state struct {
	file     *boltFile
	flushed  int // the id of the file's transaction that pending follows
	pending  pending
	failure  error
	replaced chan struct{}
}

// Open opens the file at path, creating it if there is none.
func Open(path string, layout Layout) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := create(path, layout); err != nil {
			return nil, err
		}
	}
	db, err := open(path, layout, writable())
	if err != nil {
		return nil, err
	}
	removeDrafts(db.path)
	return db, nil
}

// Inspect runs f on a file that is not in use, and changes nothing.
func Inspect(path string, layout Layout, f func(*Tx) error) error {
	db, err := open(path, layout, &bolt.Options{Timeout: lockWait, ReadOnly: true, PreLoadFreelist: true})
	if err != nil {
		return err
	}
	return errors.Join(db.View(f), db.state.Load().file.Close())
}

func open(path string, layout Layout, options *bolt.Options) (*DB, error) {
	path, err := filepath.EvalSymlinks(path) // a compaction must replace the file, and not a link to it
	if err != nil {
		return nil, err
	}
	file, err := openFile(path, layout, options)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, tables: layout.Tables}
	err = guard(func() error {
		return file.View(func(base *bolt.Tx) error {
			recovered := newTx(db.tables, base, nil)
			left := walOf(file.handle, base) // and not db.wal, so that no frame ever follows one that a crash has cut
			err := left.replay(recovered)
			db.publish(state{file: file, flushed: base.ID(), pending: recovered.pending()})
			return err
		})
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return db, nil
}

// Failure returns why no update can succeed, or nil.
func (db *DB) Failure() error { return db.state.Load().failure }

func (db *DB) publish(next state) {
	next.replaced = make(chan struct{})
	if last := db.state.Swap(&next); last != nil {
		close(last.replaced)
	}
}

// View runs f on a consistent view of durable data. No update waits for it, unless the file outgrows its map.
func (db *DB) View(f func(*Tx) error) error {
	return guard(func() error {
		base, at, err := db.begin()
		if err != nil {
			return err
		}
		defer func() { _ = base.Rollback() }() // it is open
		return f(newTx(db.tables, base, at.pending))
	})
}

// begin returns a transaction of the file, and the state that goes with it.
func (db *DB) begin() (*bolt.Tx, *state, error) {
	for {
		at := db.state.Load()
		base, err := at.file.Begin(false)
		switch {
		case err == nil && base.ID() == at.flushed:
			return base, at, nil
		case err == nil: // bbolt shows a flush to readers just before its last sync returns
			_ = base.Rollback() // it is open
		case !errors.Is(err, bolterrors.ErrDatabaseNotOpen):
			return nil, nil, err
		}
		if at.failure != nil {
			return nil, nil, at.failure
		}
		<-at.replaced
	}
}

// Update runs f, and returns once what it has written is durable. Until then nobody sees any of it.
// After one has failed all fail, since later ones may rest on it.
func (db *DB) Update(f func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	if db.isFlushDue() {
		db.flushPending()
	}
	at := db.state.Load()
	if at.failure != nil {
		return at.failure
	}
	var written *Tx
	err := db.View(func(tx *Tx) error {
		written = tx
		return f(tx)
	})
	switch {
	case err != nil, len(written.edits) == 0:
	case db.wal.hasRoomFor(written.edits):
		err = db.appendToLog(written)
	default:
		err = db.flush(written.pending(), newSalt())
	}
	return db.failIf(err)
}

func (db *DB) appendToLog(written *Tx) error {
	if err := db.wal.append(written.edits); err != nil {
		return err
	}
	next := *db.state.Load()
	next.pending = written.pending()
	db.publish(next)
	if db.timer == nil {
		db.timer = time.AfterFunc(flushAfter, func() { _ = db.Flush() }) // the next update reports a failure
	}
	if db.isFlushDue() {
		db.timer.Reset(0)
	}
	return nil
}

func (db *DB) isFlushDue() bool {
	return db.wal.used >= flushBytes || db.state.Load().pending.len() >= flushKeys
}

func (db *DB) failIf(err error) error {
	if err != nil {
		failed := *db.state.Load()
		failed.failure = err
		db.publish(failed)
	}
	return err
}

// Flush puts in the tables' pages all that only the log has.
func (db *DB) Flush() error {
	db.writing.Lock()
	defer db.writing.Unlock()
	db.flushPending()
	return db.Failure()
}

func (db *DB) flushPending() {
	if at := db.state.Load(); at.failure == nil && at.pending.len() > 0 {
		_ = db.failIf(db.flush(at.pending, newSalt()))
	}
}

// flush begins the log afresh, or ends it for a salt of zero.
func (db *DB) flush(edits pending, salt uint64) error {
	db.flushing.Lock()
	defer db.flushing.Unlock()
	db.stopTimer()
	file := db.state.Load().file
	if err := writeFile(file.DB, db.tables, edits, salt); err != nil {
		return err
	}
	err := db.continueIn(file)
	if db.copy != nil {
		db.copy.follow(edits)
	}
	return err
}

// continueIn is for a file that has everything.
func (db *DB) continueIn(file *boltFile) error {
	return file.View(func(base *bolt.Tx) error {
		db.wal = walOf(file.handle, base)
		db.publish(state{file: file, flushed: base.ID()})
		return nil
	})
}

func (db *DB) stopTimer() {
	if db.timer != nil {
		db.timer.Stop()
		db.timer = nil
	}
}

// Space is how a file's bytes are used.
type Space struct {
	Size int64 // of the file
	Used int64 // by the tables, which is about what a compaction would write
	Free int64 // by nothing, until a flush uses them again
}

// Space is as of the last flush. It is zero if it cannot be told.
func (db *DB) Space() (space Space) {
	info, err := os.Stat(db.path)
	if err != nil {
		return Space{}
	}
	_ = db.View(func(tx *Tx) error {
		file := tx.base.DB()
		stats := file.Stats()
		free := int64((stats.FreePageN + stats.PendingPageN) * file.Info().PageSize)
		space = Space{Size: info.Size(), Used: max(tx.base.Size()-free-walSize, 0), Free: free}
		return nil
	})
	return space
}

// Close flushes, unless there has been a failure. The next Open then finds the log.
// It ends any copy, and keeps the file's lock until that has removed its draft.
func (db *DB) Close() error {
	err := db.endUpdates()
	db.copying.Lock()
	defer db.copying.Unlock()
	return errors.Join(err, db.state.Load().file.Close())
}

func (db *DB) endUpdates() (err error) {
	db.writing.Lock()
	defer db.writing.Unlock()
	db.stopTimer()
	at := db.state.Load()
	if at.failure == nil && db.wal.salt != 0 {
		err = db.flush(at.pending, 0)
	}
	_ = db.failIf(ErrClosed)
	return err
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
