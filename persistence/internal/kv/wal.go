package kv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
)

// The log exists from the first update after Open until Close. It has a random id (4 bytes), and then a frame for each update since the last flush:
//
//	salt (8 bytes), the CRC-32C of the rest (4), the size of the edits (4), the edits
//
// An edit is its table, the size of its key and the size of its value, as uvarints, and then the key and the value.
// Other numbers are big-endian. A salt is the id and a count of flushes. The bbolt file has the latest, or zero if it needs no log,
// so a frame with another is from before a flush, and a log with another id goes with another file.

const (
	walSuffix = ".wal"
	// maxWAL bounds the log. An update that does not fit goes straight to the file.
	maxWAL = 4 << 20
	// headroom is how far zeros are written ahead. A sync that adds blocks to a file must also wait for the file system's journal.
	headroom = 128 << 10

	idSize     = 4
	saltSize   = 8
	sealedFrom = saltSize + crc32.Size
	headerSize = sealedFrom + 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// wal is the write-ahead log.
type wal struct {
	path       string
	file       *os.File // nil until it has been made
	salt       uint64
	used, size int
}

// create replaces any earlier log, which the bbolt file must no longer need.
func (w *wal) create() (err error) {
	w.salt = uint64(rand.Uint32()|1) << 32 //nolint:gosec // it need only differ from others, and from zero
	w.file, err = os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err := w.file.Write(binary.BigEndian.AppendUint64(nil, w.salt)[:idSize]); err != nil {
		return err
	}
	return errors.Join(w.file.Sync(), syncName(w.path))
}

// nextSalt is for a flush. Its count would take a century of those to overflow.
func (w *wal) nextSalt() uint64 { return w.salt + 1 }

// restart is for once the file has that salt.
func (w *wal) restart() {
	w.salt = w.nextSalt()
	w.used = idSize
}

// wipe removes the bytes of the frames, which have all been flushed.
func (w *wal) wipe() error {
	w.size = idSize
	return errors.Join(w.file.Truncate(idSize), w.file.Sync())
}

// sizeOf is no less than that of the edits' frame.
func sizeOf(edits []*edit) int {
	size := headerSize
	for _, e := range edits {
		size += 3*binary.MaxVarintLen32 + len(e.key) + len(e.value)
	}
	return size
}

func (w *wal) hasRoomFor(edits []*edit) bool { return w.file != nil && w.used+sizeOf(edits) <= maxWAL }

func (w *wal) append(edits []*edit) error {
	frame := encodeFrame(w.salt, edits)
	end := w.used + len(frame)
	if _, err := w.file.WriteAt(frame, int64(w.used)); err != nil {
		return err
	}
	if end > w.size {
		written, _ := w.file.WriteAt(make([]byte, headroom), int64(end)) // a failure costs only time
		w.size = end + written
	}
	w.used = end
	return syncData(w.file)
}

func (w *wal) close() error {
	file := w.file
	w.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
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
func replay(path string, salt uint64, tx *Tx) (isParted bool, _ error) {
	if salt == 0 {
		return false, nil
	}
	log, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	mark := binary.BigEndian.AppendUint64(nil, salt)
	log, isOwn := bytes.CutPrefix(log, mark[:idSize])
	for edits := editsIn(log, mark); edits != nil; edits = editsIn(log, mark) {
		log = log[headerSize+len(edits):]
		decodeEdits(edits, tx)
	}
	// Each frame is synced before the next is written, so none can follow one that a crash has cut.
	for at := bytes.Index(log, mark); at >= 0; at = bytes.Index(log, mark) {
		if editsIn(log[at:], mark) != nil {
			return false, fmt.Errorf("%w: %s has a change that fails its checksum. Without that file, only the last %s before the crash is lost", ErrDamaged, path, flushAfter)
		}
		log = log[at+1:]
	}
	return !isOwn, nil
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
		table, keySize, valueSize := number(), number(), number()
		tx.Table(table).set(take(keySize), take(valueSize))
	}
}
