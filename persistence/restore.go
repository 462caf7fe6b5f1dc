package persistence

import (
	"os"
	"strconv"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// What waits in a copy of the store may since have been done, so a daemon has to know when it
// is given one. A Backup bears a mark. A copy of the file itself is known by its count of
// starts, which has fallen behind the one that is noted beside the store.

// startsSuffix ends the name of that note.
const startsSuffix = ".starts"

func markRestored(tx *bolt.Tx) error { return putJSON(tx.Bucket(metaBucket), restoredKey, true) }

// Begin counts the start of a daemon, and reports whether the store has been put back from a copy.
// It goes on saying so at each start until Recovered is called.
func (s *Store) Begin() (restored bool, _ error) {
	note, _ := os.ReadFile(s.path + startsSuffix) // without it, a store that has been used is a copy
	noted, _ := strconv.Atoi(strings.TrimSpace(string(note)))
	starts := 0
	err := s.update(func(tx *bolt.Tx) error {
		meta := tx.Bucket(metaBucket)
		if sealed := meta.Get(startsKey); sealed != nil {
			if err := unsealJSON(sealed, &starts); err != nil {
				return err
			}
		}
		// The store is one ahead if a crash came before the note was written.
		inStep := starts == noted || noted > 0 && starts == noted+1
		restored = !inStep || meta.Get(restoredKey) != nil
		if restored {
			if err := markRestored(tx); err != nil {
				return err
			}
		}
		starts = max(starts, noted) + 1
		return putJSON(meta, startsKey, starts)
	})
	if err != nil {
		return false, err
	}
	return restored, describe(s.path, os.WriteFile(s.path+startsSuffix, []byte(strconv.Itoa(starts)+"\n"), 0o600))
}

// Recovered makes a restored copy an ordinary store.
func (s *Store) Recovered() error {
	return s.update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete(restoredKey) })
}
