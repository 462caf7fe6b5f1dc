package kv

import (
	"encoding/binary"
	"errors"

	"github.com/google/btree"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// This file is how the tables are laid out in bbolt: a bucket for each.

const (
	// largeValue is the size from which a value has a bucket to itself. In a shared leaf, it would be rewritten with each of its neighbours.
	largeValue = 8 << 10
	// fillPercent is how full a flush leaves the pages that it splits. Most keys are added at the end of a run, but a value may grow.
	fillPercent = 0.9

	// The file grows by an eighth, within these bounds, since each step costs a sync.
	minGrowth = 256 << 10
	maxGrowth = 16 << 20
)

var (
	largeValueKey = []byte("value")
	// saltBucket has as its sequence the salt of the frames that follow the last flush, or zero if there can be none.
	saltBucket = []byte("salt")
)

func saltOf(tx *bolt.Tx) uint64 {
	if bucket := tx.Bucket(saltBucket); bucket != nil {
		return bucket.Sequence()
	}
	return 0
}

func setSalt(tx *bolt.Tx, salt uint64) error {
	bucket, err := tx.CreateBucketIfNotExists(saltBucket)
	if err == nil && salt != 0 {
		err = reserveWAL(tx)
	}
	if err != nil {
		return err
	}
	return bucket.SetSequence(salt)
}

// valueIn completes what a cursor has found.
func valueIn(bucket *bolt.Bucket, key, found []byte) []byte {
	if found != nil {
		return found
	}
	return bucket.Bucket(key).Get(largeValueKey)
}

// writeFile makes some edits in one bbolt transaction. Unless the salt is zero, the file then has a log.
func writeFile(file *bolt.DB, tables []string, edits pending, salt uint64) error {
	return guard(func() error {
		return file.Update(func(tx *bolt.Tx) error {
			file.AllocSize = int(min(max(tx.Size()/8, minGrowth), maxGrowth))
			for i, its := range edits {
				if err := writeTable(tx, tables[i], its); err != nil {
					return err
				}
			}
			return setSalt(tx, salt)
		})
	})
}

func writeTable(tx *bolt.Tx, name string, edits *btree.BTreeG[*edit]) error {
	if edits == nil {
		return nil
	}
	bucket, err := openBucket(tx, name)
	if err != nil {
		return err
	}
	edits.Ascend(func(e *edit) bool { // bbolt inserts out of order in quadratic time
		err = write(bucket, e.key, e.value)
		return err == nil
	})
	return err
}

func openBucket(tx *bolt.Tx, name string) (*bolt.Bucket, error) {
	bucket, err := tx.CreateBucketIfNotExists([]byte(name))
	if err == nil {
		bucket.FillPercent = fillPercent
	}
	return bucket, err
}

// write makes one edit.
func write(bucket *bolt.Bucket, key, value []byte) error {
	if len(key) == 0 {
		return bucket.SetSequence(binary.BigEndian.Uint64(value))
	}
	if len(value) >= largeValue {
		return writeLarge(bucket, key, value)
	}
	err := putOrDelete(bucket, key, value)
	if !errors.Is(err, bolterrors.ErrIncompatibleValue) {
		return err
	}
	if err := bucket.DeleteBucket(key); err != nil { // the value was large
		return err
	}
	return putOrDelete(bucket, key, value)
}

func putOrDelete(bucket *bolt.Bucket, key, value []byte) error {
	if value == nil {
		return bucket.Delete(key)
	}
	return bucket.Put(key, value)
}

func writeLarge(bucket *bolt.Bucket, key, value []byte) error {
	if err := write(bucket, key, nil); err != nil {
		return err
	}
	own, err := bucket.CreateBucket(key)
	if err != nil {
		return err
	}
	return own.Put(largeValueKey, value)
}
