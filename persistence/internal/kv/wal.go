package kv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"

	bolt "go.etcd.io/bbolt"
)

// The log lies within the bbolt file, so that the one file is the whole store even after a crash. bbolt holds its room as a large
// value, which it never moves, since that is never put again. The value is a page longer than the log, which
// begins at the second of its pages. The log has a frame for each update since the last flush:
//
//	salt (8 bytes), the CRC-32C of the rest (4), the size of the edits (4), the edits
//
// An edit is its table, the size of its key and the size of its value, as uvarints, and then the key and the value.
// Other numbers are big-endian. The salt is random, and new with each flush, so a frame that has another is from before that.

const (
	// walSize bounds the log. An update that does not fit is flushed at once.
	walSize = 1 << 20

	saltSize   = 8
	sealedFrom = saltSize + crc32.Size
	headerSize = sealedFrom + 4
)

var (
	walBucket  = []byte("wal")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// wal is the write-ahead log, as one flush has left it.
type wal struct {
	handle *os.File
	start  int64  // in the file
	salt   uint64 // zero if it takes no frames
	used   int
}

// reserveWAL does nothing if the file has the room already.
func reserveWAL(tx *bolt.Tx) error {
	if tx.Bucket(walBucket) != nil {
		return nil
	}
	bucket, err := tx.CreateBucket(walBucket)
	if err != nil {
		return err
	}
	return bucket.Put(largeValueKey, make([]byte, tx.DB().Info().PageSize+walSize))
}

// walOf finds the log by the root of its bucket. A page that overflows is one run in the file, and bbolt's own bytes are at its start.
func walOf(handle *os.File, tx *bolt.Tx) wal {
	salt := saltOf(tx)
	if salt == 0 {
		return wal{}
	}
	firstPage := int64(tx.Bucket(walBucket).Root()) + 1
	return wal{handle: handle, start: firstPage * int64(tx.DB().Info().PageSize), salt: salt}
}

func newSalt() uint64 { return rand.Uint64() | 1 } //nolint:gosec // it need only differ from the others, and from zero

// sizeOf is no less than that of the edits' frame.
func sizeOf(edits []*edit) int {
	size := headerSize
	for _, e := range edits {
		size += 3*binary.MaxVarintLen32 + len(e.key) + len(e.value)
	}
	return size
}

func (w *wal) hasRoomFor(edits []*edit) bool { return w.salt != 0 && w.used+sizeOf(edits) <= walSize }

func (w *wal) append(edits []*edit) error {
	frame := encodeFrame(w.salt, edits)
	if _, err := w.handle.WriteAt(frame, w.start+int64(w.used)); err != nil {
		return err
	}
	w.used += len(frame)
	return syncData(w.handle)
}

func encodeFrame(salt uint64, edits []*edit) []byte {
	frame := make([]byte, headerSize, sizeOf(edits))
	for _, e := range edits {
		for _, number := range [...]int{e.table, len(e.key), len(e.value)} {
			frame = binary.AppendUvarint(frame, uint64(number))
		}
		frame = append(append(frame, e.key...), e.value...)
	}
	binary.BigEndian.PutUint64(frame, salt)
	binary.BigEndian.PutUint32(frame[sealedFrom:], uint32(len(frame)-headerSize))
	binary.BigEndian.PutUint32(frame[saltSize:], crc32.Checksum(frame[sealedFrom:], castagnoli))
	return frame
}

// editsIn returns those of the frame with which some bytes begin, still encoded, or nil if there is no whole one.
func editsIn(log, salt []byte) []byte {
	if len(log) < headerSize || !bytes.HasPrefix(log, salt) {
		return nil
	}
	end := headerSize + int(binary.BigEndian.Uint32(log[sealedFrom:]))
	if end > len(log) || crc32.Checksum(log[sealedFrom:end], castagnoli) != binary.BigEndian.Uint32(log[saltSize:]) {
		return nil
	}
	return log[headerSize:end]
}

// replay makes the edits of a log that a crash has left. A frame at its end that is not whole was never acknowledged.
func (w *wal) replay(tx *Tx) error {
	if w.salt == 0 {
		return nil
	}
	log := make([]byte, walSize)
	if _, err := w.handle.ReadAt(log, w.start); err != nil {
		return err
	}
	mark := binary.BigEndian.AppendUint64(nil, w.salt)
	for edits := editsIn(log, mark); edits != nil; edits = editsIn(log, mark) {
		log = log[headerSize+len(edits):]
		decodeEdits(edits, tx)
	}
	// Each frame is synced before the next is written, so none can follow one that a crash has cut.
	for at := bytes.Index(log, mark); at >= 0; at = bytes.Index(log, mark) {
		if editsIn(log[at:], mark) != nil {
			return fmt.Errorf("%w: one of the last changes before a crash fails its checksum", ErrDamaged)
		}
		log = log[at+1:]
	}
	return nil
}

func decodeEdits(encoded []byte, tx *Tx) {
	number := func() int {
		n, size := binary.Uvarint(encoded)
		encoded = encoded[size:]
		return int(n)
	}
	take := func(size int) (taken []byte) {
		if size > 0 {
			taken, encoded = encoded[:size:size], encoded[size:]
		}
		return taken
	}
	for len(encoded) > 0 {
		table := number()
		keySize := number()
		valueSize := number()
		tx.Table(table).set(take(keySize), take(valueSize))
	}
}
