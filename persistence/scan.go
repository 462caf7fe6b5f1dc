package persistence

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// This file works on the entries of a bucket whose keys have a prefix.

// scan yields the entries under a prefix. A Range applies to the number that follows the prefix.
func scan(bucket *kv.Table, prefix []byte, r Range) iter.Seq2[[]byte, []byte] {
	switch {
	case r.Descending:
		return under(prefix, bucket.Before(appendNumber(slices.Clip(prefix), cmp.Or(r.After, math.MaxUint64))))
	case r.After > 0:
		return under(prefix, bucket.From(appendNumber(slices.Clip(prefix), r.After+1)))
	}
	return under(prefix, bucket.From(prefix))
}

// firstUnder returns nil if there is none.
func firstUnder(bucket *kv.Table, prefix []byte, r Range) (key, sealed []byte) {
	for key, sealed := range scan(bucket, prefix, r) {
		return key, sealed
	}
	return nil, nil
}

// under yields entries for as long as they have a prefix.
func under(prefix []byte, entries iter.Seq2[[]byte, []byte]) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, sealed []byte) bool) {
		for key, sealed := range entries {
			if !bytes.HasPrefix(key, prefix) || !yield(key, sealed) {
				return
			}
		}
	}
}

func deleteUnder(bucket *kv.Table, prefix []byte) {
	for _, key := range keysUnder(bucket, prefix) {
		bucket.Delete(key)
	}
}

// keysUnder is for deleting, which must not go on during a scan.
func keysUnder(bucket *kv.Table, prefix []byte) (keys [][]byte) {
	for key := range scan(bucket, prefix, Range{}) {
		keys = append(keys, bytes.Clone(key))
	}
	return keys
}
