package kv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/google/btree"
	bolt "go.etcd.io/bbolt"
)

// degree is small, since an update copies each node on the way to a key that it writes.
const degree = 8

// edit gives a key a value, or removes it if that is nil. The empty key holds the table's sequence.
type edit struct {
	table      int
	key, value []byte
}

func byKey(a, b *edit) bool { return bytes.Compare(a.key, b.key) < 0 }

// pending has for each table the latest edit of each key since the last flush, or nil.
type pending []*btree.BTreeG[*edit]

func (p pending) len() (keys int) {
	for _, edits := range p {
		if edits != nil {
			keys += edits.Len()
		}
	}
	return keys
}

// Tx is a view of the tables. What it returns lasts only as long as it does. Only that of an update may be written.
type Tx struct {
	base   *bolt.Tx
	names  []string
	tables []Table
	edits  []*edit // in the order in which it has made them
}

func newTx(names []string, base *bolt.Tx, edits pending) *Tx {
	tx := &Tx{base: base, names: names, tables: make([]Table, len(names))}
	for i := range edits {
		tx.tables[i].pending = edits[i]
	}
	return tx
}

func (tx *Tx) pending() pending {
	edits := make(pending, len(tx.tables))
	for i := range tx.tables {
		edits[i] = tx.tables[i].pending
	}
	return edits
}

// Table returns the one at a place in the Layout.
func (tx *Tx) Table(index int) *Table {
	t := &tx.tables[index]
	t.tx = tx
	t.index = index
	return t
}

// Extent is where the file's last page ends, in bytes.
func (tx *Tx) Extent() int64 { return tx.base.Size() }

// Faults has bbolt check its pages. It does so in a goroutine of its own, where a wild page would be fatal: read every table first.
func (tx *Tx) Faults() <-chan error { return tx.base.Check() }

// Table is a set of keys in order, each with a value.
type Table struct {
	tx      *Tx
	index   int
	pending *btree.BTreeG[*edit]
	isOwn   bool // pending is this transaction's copy
	bucket  *bolt.Bucket

	// These spare each Get its allocations.
	finder *bolt.Cursor
	sought edit
}

// stored is the table as the file has it, or nil. To open it costs as much as a read.
func (t *Table) stored() *bolt.Bucket {
	if t.bucket == nil {
		t.bucket = t.tx.base.Bucket([]byte(t.tx.names[t.index]))
	}
	return t.bucket
}

func (t *Table) edited(key []byte) (*edit, bool) {
	if t.pending == nil {
		return nil, false
	}
	t.sought.key = key
	return t.pending.Get(&t.sought)
}

// Get returns nil if there is no such key.
func (t *Table) Get(key []byte) []byte {
	if len(key) == 0 {
		return nil
	}
	if e, found := t.edited(key); found {
		return e.value
	}
	if t.stored() == nil {
		return nil
	}
	if t.finder == nil {
		t.finder = t.stored().Cursor()
	}
	found, value := t.finder.Seek(key)
	if !bytes.Equal(found, key) {
		return nil
	}
	return valueIn(t.stored(), key, value)
}

// Put keeps the value, which the caller must not change.
func (t *Table) Put(key, value []byte) error {
	// The log must take nothing that the file would refuse.
	if len(key) == 0 || len(key) > bolt.MaxKeySize || len(value) == 0 || len(value) > bolt.MaxValueSize {
		return fmt.Errorf("%s cannot have a key of %d bytes with a value of %d", t.tx.names[t.index], len(key), len(value))
	}
	t.set(bytes.Clone(key), value)
	return nil
}

// Delete removes a key, if there is one.
func (t *Table) Delete(key []byte) {
	if len(key) > 0 {
		t.set(bytes.Clone(key), nil)
	}
}

func (t *Table) set(key, value []byte) {
	switch {
	case t.pending == nil:
		t.pending = btree.NewG(degree, byKey)
	case !t.isOwn:
		t.pending = t.pending.Clone()
	}
	t.isOwn = true
	e := &edit{table: t.index, key: key, value: value}
	t.pending.ReplaceOrInsert(e)
	t.tx.edits = append(t.tx.edits, e)
}

// Sequence is the last number that NextSequence gave.
func (t *Table) Sequence() uint64 {
	if e, found := t.edited(nil); found {
		return binary.BigEndian.Uint64(e.value)
	}
	if t.stored() == nil {
		return 0
	}
	return t.stored().Sequence()
}

// NextSequence counts from 1.
func (t *Table) NextSequence() uint64 {
	next := t.Sequence() + 1
	t.setSequence(next)
	return next
}

func (t *Table) setSequence(n uint64) { t.set(nil, binary.BigEndian.AppendUint64(nil, n)) }

// From yields the entries from a key on. The table must not be written meanwhile.
func (t *Table) From(first []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		w := walk{bucket: t.stored(), direction: 1, yield: yield}
		if w.bucket != nil {
			cursor := w.bucket.Cursor()
			w.next = cursor.Next
			w.key, w.value = cursor.Seek(first)
		}
		if t.pending != nil {
			t.pending.AscendGreaterOrEqual(&edit{key: first}, w.through)
		}
		w.before(nil)
	}
}

// Before yields the entries that come before a key, last first. The table must not be written meanwhile.
func (t *Table) Before(limit []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		w := walk{bucket: t.stored(), direction: -1, yield: yield}
		if w.bucket != nil {
			cursor := w.bucket.Cursor()
			w.next = cursor.Prev
			if after, _ := cursor.Seek(limit); after != nil {
				w.key, w.value = cursor.Prev()
			} else {
				w.key, w.value = cursor.Last()
			}
		}
		if t.pending != nil {
			t.pending.DescendLessOrEqual(&edit{key: limit}, func(e *edit) bool { return bytes.Equal(e.key, limit) || w.through(e) })
		}
		w.before(nil)
	}
}

// walk merges a table's pending edits into the entries that the file has.
type walk struct {
	bucket     *bolt.Bucket
	key, value []byte // the file's next entry
	next       func() (key, value []byte)
	direction  int
	yield      func(key, value []byte) bool
	stopped    bool
}

// before yields the file's entries until a key, or all that are left for nil.
func (w *walk) before(limit []byte) {
	for !w.stopped && w.key != nil && (limit == nil || bytes.Compare(w.key, limit)*w.direction < 0) {
		w.stopped = !w.yield(w.key, valueIn(w.bucket, w.key, w.value))
		if !w.stopped {
			w.key, w.value = w.next()
		}
	}
}

// through yields all up to an edit, and then that in place of what it has replaced.
func (w *walk) through(e *edit) (more bool) {
	if len(e.key) == 0 {
		return true
	}
	w.before(e.key)
	if bytes.Equal(w.key, e.key) {
		w.key, w.value = w.next()
	}
	if !w.stopped && e.value != nil {
		w.stopped = !w.yield(e.key, e.value)
	}
	return !w.stopped
}
