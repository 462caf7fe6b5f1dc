package persistence

import (
	"bytes"
	"errors"

	bolt "go.etcd.io/bbolt"

	"github.com/reeve-runtime/reeve/actors/journal"
)

func (b buckets) deleteFamily(family string, threads []string) error {
	for _, thread := range threads {
		if err := b.deleteThread(thread); err != nil {
			return err
		}
	}
	return errors.Join(deleteUnder(b.order(), kinPrefix(family)), deleteUnder(b.live(), threadPrefix(family)), b.forgetInLog(family))
}

func (b buckets) deleteThread(thread string) error {
	t, err := b.thread(thread)
	if err := errors.Join(unlessMissing(err), b.applyNames([]journal.Renamed{{From: t.Name}})); err != nil {
		return err
	}
	for _, key := range keysUnder(b.records(), threadPrefix(thread)) {
		var head headerRow
		if err := unsealJSON(b.records().Get(key), &head); err != nil {
			return err
		}
		err := errors.Join(b.ids().Delete([]byte(head.ID)), b.order().Delete(indexKey(key)), b.records().Delete(key))
		if err != nil {
			return err
		}
	}
	return errors.Join(deleteUnder(b.texts(), threadPrefix(thread)), deleteUnder(b.notes(), threadPrefix(thread)))
}

func deleteUnder(bucket *bolt.Bucket, prefix []byte) error {
	for _, key := range keysUnder(bucket, prefix) {
		if err := bucket.Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// keysUnder is for deleting: a bbolt cursor skips entries if its bucket changes under it.
func keysUnder(bucket *bolt.Bucket, prefix []byte) (keys [][]byte) {
	for key := range scan(bucket, prefix, Range{}) {
		keys = append(keys, bytes.Clone(key))
	}
	return keys
}
