package persistence

import (
	"errors"
	"os"
	"strconv"
	"strings"
)

// What waits in a copy of the store may since have been done, so a daemon has to know when it
// is given one. A Backup bears a mark. A copy of the file itself is known by its count of
// starts, which has fallen behind the one that is noted beside the store.

// startsSuffix ends the name of that note.
const startsSuffix = ".starts"

func (b buckets) markRestored() error { return putJSON(b.meta(), restoredKey, true) }

// Begin counts the start of a daemon, and reports whether the store has been put back from a copy.
// It goes on saying so at each start until Recovered is called.
func (s *Store) Begin() (restored bool, _ error) {
	note, _ := os.ReadFile(s.path + startsSuffix) // without it, a store that has been used is a copy
	noted, _ := strconv.Atoi(strings.TrimSpace(string(note)))
	starts, err := read(s, func(b buckets) (int, error) { return b.count(startsKey) })
	if err != nil {
		return false, err
	}
	// The store is one ahead if a crash came before the note was written. That is made up first, or a second crash would leave it two ahead.
	if noted > 0 && starts == noted+1 {
		if err := s.noteStarts(starts); err != nil {
			return false, err
		}
		noted = starts
	}
	next := max(starts, noted) + 1
	err = s.update(func(b buckets) error {
		restored = starts != noted || b.meta().Get(restoredKey) != nil
		if restored {
			if err := b.markRestored(); err != nil {
				return err
			}
		}
		return putJSON(b.meta(), startsKey, next)
	})
	if err != nil {
		return false, err
	}
	return restored, s.noteStarts(next)
}

// noteStarts writes over the last count. To empty the file first would let a kill leave it empty, which says that the store is a copy.
func (s *Store) noteStarts(starts int) error {
	note, err := os.OpenFile(s.path+startsSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return describe(s.path, err)
	}
	size, err := note.WriteString(strconv.Itoa(starts) + "\n")
	if err == nil {
		err = note.Truncate(int64(size))
	}
	return describe(s.path, errors.Join(err, note.Close()))
}

// Recovered makes a restored copy an ordinary store.
func (s *Store) Recovered() error {
	return s.update(func(b buckets) error {
		b.meta().Delete(restoredKey)
		return nil
	})
}
