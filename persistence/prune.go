package persistence

import (
	"bytes"
	"encoding/binary"
	"time"
)

const (
	pruneEvery = time.Minute
	// One commit removes at most about this much, so that pruning never holds up the writer for long.
	pruneEntries = 200
	pruneBytes   = 1 << 20
)

// prune removes expired changes, and their idempotency keys. It spares the
// last of them: after a long quiet, that is where every client's cursor is.
// Ages count in both directions, or a change from a clock that was far ahead would keep all that follow it.
func (s *Store) prune(b buckets, now time.Time) {
	if now.Sub(s.prunedAt).Abs() < pruneEvery {
		return
	}
	type change struct {
		key     []byte
		receipt string
	}
	var expired []change
	size := 0
	for key, sealed := range b.log().From(nil) {
		e, _ := decodeEntry(sealed) // a damaged one is of no use, and so counts as old
		if now.Sub(e.At).Abs() <= s.retention {
			s.prunedAt = now
			break
		}
		expired = append(expired, change{bytes.Clone(key), e.Receipt})
		if len(expired) > pruneEntries || size >= pruneBytes {
			break
		}
		size += len(sealed)
	}
	for _, c := range expired[:max(len(expired)-1, 0)] {
		b.log().Delete(c.key)
		b.expireReceipt(c.receipt, binary.BigEndian.Uint64(c.key))
	}
}

// expireReceipt spares a key that has been used again, as it can be once its thread is deleted.
func (b buckets) expireReceipt(key string, seq uint64) {
	var row receiptRow
	if sealed := b.receipts().Get([]byte(key)); sealed != nil && (unsealJSON(sealed, &row) != nil || row.Seq <= seq) {
		b.receipts().Delete([]byte(key))
	}
}
