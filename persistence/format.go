package persistence

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"

	"github.com/reeve-runtime/reeve/actors/record"
)

// FormatVersion names what this file and the rows define. Any change to them needs a new version, and a migration from this one.
const FormatVersion = 2

// The buckets. Every value starts with its CRC-32C.
// Numbers in keys are 8 bytes, big-endian; an ordinal counts records as they are created.
const (
	recordsBucket  = iota // thread "/" kind ordinal → its row as JSON, cut to its preview
	idsBucket             // id → key in records
	orderBucket           // "thr" ordinal → a thread's key in records; "kin" family ordinal → that of a delegated thread
	liveBucket            // family "/" kind ordinal → key in records
	textsBucket           // thread "/" id "/" offset → a piece of an item; or, at 0, what was cut from a record; or, from 1, a run's attachments
	logBucket             // sequence family → entry as JSON
	receiptsBucket        // idempotency key → receipt as JSON
	trustBucket           // directory NUL digest → the decision
	rulesBucket           // ordinal id → a ruleRow as JSON
	notesBucket           // thread "/" session "/" name → a noteRow as JSON, while that session is open
	namesBucket           // a thread's name → its id
	usageBucket           // quarter of an hour since 1970, thread → a spentRow as JSON. It outlasts the thread
)

var (
	metaBucket   = []byte("meta")
	versionKey   = []byte("format")
	restoredKey  = []byte("restored")  // in a backup, until a daemon has recovered from it
	startsKey    = []byte("starts")    // of daemons
	adoptableKey = []byte("adoptable") // while the last daemon's shims are meant to outlast it
	bucketNames  = [...]string{"records", "ids", "order", "live", "texts", "log", "receipts", "trust", "rules", "notes", "names", "usage"}
)

// buckets are those of one transaction. Each is opened when it is first needed, which costs as much as a read.
type buckets struct {
	tx     *bolt.Tx
	opened *[len(bucketNames)]*bolt.Bucket
}

func bucketsOf(tx *bolt.Tx) buckets { return buckets{tx, new([len(bucketNames)]*bolt.Bucket)} }

func (b buckets) bucket(which int) *bolt.Bucket {
	if b.opened[which] == nil {
		b.opened[which] = b.tx.Bucket([]byte(bucketNames[which]))
	}
	return b.opened[which]
}

func (b buckets) records() *bolt.Bucket  { return b.bucket(recordsBucket) }
func (b buckets) ids() *bolt.Bucket      { return b.bucket(idsBucket) }
func (b buckets) order() *bolt.Bucket    { return b.bucket(orderBucket) }
func (b buckets) live() *bolt.Bucket     { return b.bucket(liveBucket) }
func (b buckets) texts() *bolt.Bucket    { return b.bucket(textsBucket) }
func (b buckets) log() *bolt.Bucket      { return b.bucket(logBucket) }
func (b buckets) receipts() *bolt.Bucket { return b.bucket(receiptsBucket) }
func (b buckets) trust() *bolt.Bucket    { return b.bucket(trustBucket) }
func (b buckets) rules() *bolt.Bucket    { return b.bucket(rulesBucket) }
func (b buckets) notes() *bolt.Bucket    { return b.bucket(notesBucket) }
func (b buckets) names() *bolt.Bucket    { return b.bucket(namesBucket) }
func (b buckets) usage() *bolt.Bucket    { return b.bucket(usageBucket) }

func initialize(tx *bolt.Tx) error {
	for _, name := range bucketNames {
		if _, err := tx.CreateBucket([]byte(name)); err != nil {
			return err
		}
	}
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	return putJSON(meta, versionKey, FormatVersion)
}

// formatOf returns the version of a store that this Reeve can read.
func formatOf(tx *bolt.Tx) (version int, _ error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return 0, errors.New("this is not a Reeve store")
	}
	if err := unsealJSON(meta.Get(versionKey), &version); err != nil {
		return 0, err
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

func put[Bytes string | []byte](b *bolt.Bucket, key []byte, value Bytes) error {
	sealed := append(make([]byte, crc32.Size, crc32.Size+len(value)), value...)
	binary.BigEndian.PutUint32(sealed, crc32.Checksum(sealed[crc32.Size:], castagnoli))
	return b.Put(key, sealed)
}

func putJSON(b *bolt.Bucket, key []byte, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return put(b, key, encoded)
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
	return json.Unmarshal(encoded, into)
}
