package persistence

import (
	"errors"

	"github.com/reeve-runtime/reeve/actors/journal"
)

func (b buckets) applyNames(changes []journal.Renamed) (err error) {
	for _, change := range changes {
		if change.From != "" {
			b.names().Delete([]byte(change.From))
		}
		if change.To != "" {
			err = errors.Join(err, put(b.names(), []byte(change.To), change.Thread))
		}
	}
	return err
}

// Named returns the id of the thread that has this name, or "".
func (s *Store) Named(name string) (string, error) {
	return read(s, func(b buckets) (string, error) { return b.named(name) })
}

func (b buckets) named(name string) (string, error) { return getString(b.names(), []byte(name)) }
