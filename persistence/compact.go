package persistence

import (
	"context"
	"io"

	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// Space is how the store's file is used, in bytes.
type Space struct {
	kv.Space
	// Deletions counts those whose text may still be in the file.
	Deletions int
}

// Space is zero if it cannot be told.
func (s *Store) Space() Space {
	deletions, _ := read(s, buckets.deletions)
	return Space{Space: s.db.Space(), Deletions: deletions}
}

func (b buckets) deletions() (int, error) { return b.count(deletionsKey) }

func (b buckets) countDeletion() error {
	deletions, err := b.deletions()
	if err != nil {
		return err
	}
	return putJSON(b.meta(), deletionsKey, deletions+1)
}

// Compact rewrites the store with no free pages, and with nothing of what was deleted before the call. Commits go on meanwhile.
func (s *Store) Compact(ctx context.Context) error {
	return s.db.Compact(ctx, s.withoutDeleted(ctx, func(buckets) error { return nil }))
}

// Backup returns a consistent copy of the store and its size, while commits go on. It is compact too. Closing it removes it.
//
// The copy is first made in the temporary directory, so that a slow reader holds up nothing.
func (s *Store) Backup(ctx context.Context) (_ io.ReadCloser, size int64, _ error) {
	backup, err := s.db.Backup(ctx, s.withoutDeleted(ctx, buckets.markRestored))
	if err != nil {
		return nil, 0, err
	}
	return backup, backup.Size(), nil
}

// withoutDeleted sees to it that a copy has nothing of what was deleted before it began, and counts only the later deletions.
func (s *Store) withoutDeleted(ctx context.Context, last func(buckets) error) kv.Changes {
	var before int
	return kv.Changes{
		First: func() (err error) {
			before, err = read(s, buckets.deletions)
			if err != nil {
				return err
			}
			// However recent the caller's own purge, a deletion may have come between that and the count.
			return s.Purge(ctx)
		},
		Value: func(tx *kv.Tx, bucket int, key, sealed []byte) []byte {
			switch bucket {
			case logBucket:
				return buckets{tx}.entryToKeep(key, sealed)
			case receiptsBucket:
				return buckets{tx}.receiptToKeep(sealed)
			}
			return sealed
		},
		Last: func(tx *kv.Tx) error {
			b := buckets{tx}
			now, err := b.deletions()
			if err == nil {
				err = putJSON(b.meta(), deletionsKey, now-before)
			}
			if err != nil {
				return err
			}
			return last(b)
		},
	}
}
