package persistence

import (
	"bytes"
	"context"
	"errors"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// A deletion has three steps, so that none holds up the writer for long. Its commit removes the threads and marks them, which hides all
// that was theirs. A purge then removes that, in slices. Its bytes leave the file, and the log of changes, with the next compaction.

// One slice of a purge removes at most about this much.
const (
	purgeEntries = 250
	purgeBytes   = 16 << 20
)

func (b buckets) deleteFamily(family string, threads []string) error {
	for _, thread := range threads {
		if err := b.deleteThread(thread); err != nil {
			return err
		}
	}
	for _, key := range keysUnder(b.live(), kindPrefix(family, record.KindRequest)) {
		b.current().Delete(indexKey(key))
	}
	deleteUnder(b.live(), threadPrefix(family))
	deleteUnder(b.order(), kinPrefix(family))
	return b.countDeletion()
}

func (b buckets) deleteThread(thread string) error {
	key, err := b.keyOf(thread)
	if err != nil {
		return unlessMissing(err)
	}
	t, err := b.thread(thread)
	if err != nil {
		return err
	}
	b.order().Delete(indexKey(key))
	b.current().Delete(indexKey(key))
	deleteUnder(b.notes(), threadPrefix(thread))
	return errors.Join(b.applyNames([]journal.Renamed{{From: t.Name}}), put(b.deleted(), []byte(thread), ""))
}

// awaitsPurge reports whether a thread has been deleted, and its records are still there.
func (b buckets) awaitsPurge(thread string) bool { return b.deleted().Get([]byte(thread)) != nil }

// undeleted passes over the keys of threads that await their purge.
func (b buckets) undeleted(source keys) keys {
	return func(yield func([]byte, error) bool) {
		for key, err := range source {
			if (err != nil || !b.awaitsPurge(threadIn(key))) && !yield(key, err) {
				return
			}
		}
	}
}

// Purge removes what deleted threads had, so that its pages can be used again, and Space has them as free. Commits go on between its slices.
func (s *Store) Purge(ctx context.Context) error {
	for purged := false; ; purged = true {
		thread, err := read(s, func(b buckets) (string, error) {
			key, _ := firstUnder(b.deleted(), nil, Range{})
			return string(key), nil
		})
		switch {
		case err != nil, thread == "" && !purged:
			return err
		case thread == "":
			return describe(s.path, s.db.Flush())
		}
		err = s.update(func(b buckets) error { return b.purgeSlice(thread) })
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
}

func (b buckets) purgeSlice(thread string) error {
	for _, table := range []*kv.Table{b.texts(), b.taskKeys()} {
		keys := sliceUnder(table, threadPrefix(thread))
		for _, key := range keys {
			table.Delete(key)
		}
		if len(keys) > 0 {
			return nil
		}
	}
	records := sliceUnder(b.records(), threadPrefix(thread))
	damaged := map[string]bool{} // deleting a thread is one way to be rid of such rows
	for _, key := range records {
		var head headerRow
		if unsealJSON(b.records().Get(key), &head) != nil {
			damaged[string(key)] = true
		}
		b.ids().Delete([]byte(head.ID))
		b.records().Delete(key)
		if kindIn(key) == record.KindRequest {
			b.order().Delete(indexKey(key))
		}
	}
	if len(damaged) > 0 {
		b.deleteIDsOf(damaged)
	}
	if len(records) == 0 {
		b.deleted().Delete([]byte(thread))
	}
	return nil
}

// deleteIDsOf reads every id, and so is only for the keys of rows that cannot tell theirs.
func (b buckets) deleteIDsOf(records map[string]bool) {
	var ids [][]byte
	for id, sealed := range b.ids().From(nil) {
		if key, _ := unseal(sealed); records[string(key)] { // a damaged one names nothing
			ids = append(ids, bytes.Clone(id))
		}
	}
	for _, id := range ids {
		b.ids().Delete(id)
	}
}

// sliceUnder returns the keys of one slice of a purge.
func sliceUnder(bucket *kv.Table, prefix []byte) (keys [][]byte) {
	size := 0
	for key, sealed := range scan(bucket, prefix, Range{}) {
		if len(keys) == purgeEntries || size >= purgeBytes {
			break
		}
		keys = append(keys, bytes.Clone(key))
		size += len(sealed)
	}
	return keys
}
