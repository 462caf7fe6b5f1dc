package persistence

import (
	"os"

	bolt "go.etcd.io/bbolt"
)

// migrate brings a store to this format, in one transaction.
func migrate(db *bolt.DB) error {
	var version int
	err := db.View(func(tx *bolt.Tx) (err error) {
		version, err = formatOf(tx)
		return err
	})
	if err != nil || version == formatVersion {
		return err
	}
	return db.Update(fromFormat1)
}

// fromFormat1 adds what that lacks. Its records read as they are.
func fromFormat1(tx *bolt.Tx) error {
	// Its backups bear no mark. But one ends at its last page, and bbolt keeps room past that in a file that it writes.
	info, err := os.Stat(tx.DB().Path())
	if err != nil {
		return err
	}
	if info.Size() == tx.Size() {
		if err := markRestored(tx); err != nil {
			return err
		}
	}
	for _, name := range bucketNames {
		if _, err := tx.CreateBucketIfNotExists([]byte(name)); err != nil {
			return err
		}
	}
	return putJSON(tx.Bucket(metaBucket), versionKey, formatVersion)
}
