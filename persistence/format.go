package persistence

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// FormatVersion names what this file, the rows and package kv define. Any change to them needs a new version, and a migration from this one.
const FormatVersion = 2

// The buckets. Every value starts with its CRC-32C.
// Numbers in keys are 8 bytes, big-endian; an ordinal counts records as they are created.
const (
	recordsBucket  = iota // thread "/" kind ordinal → its row as JSON, cut to its preview
	idsBucket             // id → key in records
	orderBucket           // "thr" or "req" ordinal → a thread's or a request's key in records; "kin" family ordinal → that of a delegated thread
	liveBucket            // family "/" kind ordinal → key in records
	textsBucket           // thread "/" id "/" offset → a piece of an item; or, at 0, what was cut from a record; or, from 1, a run's attachments
	logBucket             // sequence family → entry as JSON
	receiptsBucket        // idempotency key → receipt as JSON
	trustBucket           // directory NUL digest → the decision
	rulesBucket           // ordinal id → a ruleRow as JSON
	notesBucket           // thread "/" session "/" and then "progress" → a progressRow, or "tables/" offset → a tablesRow, while that session is open
	namesBucket           // a thread's name → its id
	usageBucket           // quarter of an hour since 1970, thread → a spentRow as JSON. It outlasts the thread
	currentBucket         // as order, for the requests that are pending and the threads that are not archived
	deletedBucket         // a deleted thread's id → nothing, until its records and texts have been purged
	metaBucket            // one of the keys below → JSON
	taskKeysBucket        // thread "/" the key that its agent gave a task → that task's id
)

var bucketNames = []string{"records", "ids", "order", "live", "texts", "log", "receipts", "trust", "rules", "notes", "names", "usage", "current", "deleted", "meta", "task keys"}

// The keys of meta.
var (
	versionKey   = []byte("format")
	restoredKey  = []byte("restored")  // in a backup, until a daemon has recovered from it
	startsKey    = []byte("starts")    // of daemons
	adoptableKey = []byte("adoptable") // while the last daemon's shims are meant to outlast it
	deletionsKey = []byte("deletions") // since the last compaction began
)

var layout = kv.Layout{
	Tables:     bucketNames,
	Initialize: func(tx *kv.Tx) error { return putJSON(tx.Table(metaBucket), versionKey, FormatVersion) },
	Accept: func(tx *kv.Tx) error {
		_, err := buckets{tx}.format()
		return err
	},
}

// buckets are those of one transaction.
type buckets struct{ tx *kv.Tx }

func (b buckets) records() *kv.Table  { return b.tx.Table(recordsBucket) }
func (b buckets) ids() *kv.Table      { return b.tx.Table(idsBucket) }
func (b buckets) order() *kv.Table    { return b.tx.Table(orderBucket) }
func (b buckets) live() *kv.Table     { return b.tx.Table(liveBucket) }
func (b buckets) texts() *kv.Table    { return b.tx.Table(textsBucket) }
func (b buckets) log() *kv.Table      { return b.tx.Table(logBucket) }
func (b buckets) receipts() *kv.Table { return b.tx.Table(receiptsBucket) }
func (b buckets) trust() *kv.Table    { return b.tx.Table(trustBucket) }
func (b buckets) rules() *kv.Table    { return b.tx.Table(rulesBucket) }
func (b buckets) notes() *kv.Table    { return b.tx.Table(notesBucket) }
func (b buckets) names() *kv.Table    { return b.tx.Table(namesBucket) }
func (b buckets) usage() *kv.Table    { return b.tx.Table(usageBucket) }
func (b buckets) current() *kv.Table  { return b.tx.Table(currentBucket) }
func (b buckets) deleted() *kv.Table  { return b.tx.Table(deletedBucket) }
func (b buckets) meta() *kv.Table     { return b.tx.Table(metaBucket) }
func (b buckets) taskKeys() *kv.Table { return b.tx.Table(taskKeysBucket) }

// count returns a number in meta, or zero if there is none.
func (b buckets) count(key []byte) (count int, err error) {
	if sealed := b.meta().Get(key); sealed != nil {
		err = unsealJSON(sealed, &count)
	}
	return count, err
}

// format returns the version of a store that this Reeve can read.
func (b buckets) format() (int, error) {
	version, err := b.count(versionKey)
	if err != nil {
		return 0, err
	}
	if version == 0 {
		return 0, errors.New("this is not a Reeve store")
	}
	if version < 1 || version > FormatVersion {
		return 0, fmt.Errorf("the store has format %d, and this Reeve reads formats up to %d: use the newer Reeve that wrote it", version, FormatVersion)
	}
	return version, nil
}

const (
	numberSize = 8
	kindSize   = 3
)

func appendNumber(key []byte, n uint64) []byte { return binary.BigEndian.AppendUint64(key, n) }

func threadPrefix(thread string) []byte { return []byte(thread + "/") }

func kindPrefix(thread string, kind record.Kind) []byte { return []byte(thread + "/" + string(kind)) }

func kinPrefix(family string) []byte { return []byte("kin" + family + "/") }

func textPrefix(thread, id string) []byte { return []byte(thread + "/" + id + "/") }

func textKey(thread, id string, offset int) []byte {
	return appendNumber(textPrefix(thread, id), uint64(offset))
}

func notesPrefix(thread, session string) []byte { return textPrefix(thread, session) }

func trustPrefix(directory string) []byte { return []byte(directory + "\x00") }

func liveKey(family string, key []byte) []byte { return append(threadPrefix(family), indexKey(key)...) }

// indexKey returns the key in order for a key in records.
func indexKey(key []byte) []byte { return key[len(key)-kindSize-numberSize:] }

func kindIn(key []byte) record.Kind { return record.Kind(indexKey(key)[:kindSize]) }

// threadIn returns the thread of a key in records, or the family of one in live.
func threadIn(key []byte) string { return string(key[:len(key)-len("/")-kindSize-numberSize]) }

// numberIn returns the ordinal or offset with which a key ends.
func numberIn(key []byte) uint64 { return binary.BigEndian.Uint64(key[len(key)-numberSize:]) }

// bbolt checks its own structure, but would not notice a changed byte in a value.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func put[Bytes string | []byte](b *kv.Table, key []byte, value Bytes) error {
	return b.Put(key, seal(value))
}

// getString returns what put has stored, or "" if there is nothing.
func getString(b *kv.Table, key []byte) (string, error) {
	sealed := b.Get(key)
	if sealed == nil {
		return "", nil
	}
	value, err := unseal(sealed)
	return string(value), err
}

func seal[Bytes string | []byte](value Bytes) []byte {
	return withChecksum(append(make([]byte, crc32.Size, crc32.Size+len(value)), value...))
}

// withChecksum fills in the room that a value has for that.
func withChecksum(sealed []byte) []byte {
	binary.BigEndian.PutUint32(sealed, crc32.Checksum(sealed[crc32.Size:], castagnoli))
	return sealed
}

func putJSON(b *kv.Table, key []byte, value any) error {
	sealed, err := sealJSON(value)
	if err != nil {
		return err
	}
	return b.Put(key, sealed)
}

// sealJSON uses the standard library, since the quicker one knows no omitzero.
func sealJSON(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	return seal(encoded), err
}

// sealLarge is for what has no use for omitzero, and may be many megabytes. It copies less, and takes a json.RawMessage for valid.
func sealLarge(value any, size int, flags fastjson.AppendFlags) ([]byte, error) {
	sealed, err := fastjson.Append(make([]byte, crc32.Size, crc32.Size+size), value, flags|fastjson.TrustRawMessage)
	if err != nil {
		return nil, err
	}
	return withChecksum(sealed), nil
}

// unseal checks a value. What it returns lasts only as long as the transaction.
func unseal(sealed []byte) ([]byte, error) {
	if len(sealed) < crc32.Size || binary.BigEndian.Uint32(sealed) != crc32.Checksum(sealed[crc32.Size:], castagnoli) {
		return nil, fmt.Errorf("%w: a value is missing or fails its checksum", ErrDamaged)
	}
	return sealed[crc32.Size:], nil
}

func unsealJSON(sealed []byte, into any) error {
	encoded, err := unseal(sealed)
	if err != nil {
		return err
	}
	return fastjson.Unmarshal(encoded, into)
}
