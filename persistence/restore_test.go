package persistence

import (
	"errors"
	"io"
	"os"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

// start does what a daemon does, unless that is killed before it has recovered.
func start(path string, recovers bool) (restored bool) {
	s := must(Open(path, time.Hour))
	defer s.Close()
	restored = must(s.Begin())
	if recovers {
		must(0, s.Recovered())
	}
	return restored
}

func TestEveryKindOfCopyIsKnown(t *testing.T) {
	s, path := open(t)
	if must(s.Begin()) {
		t.Error("a new store was taken for a copy")
	}
	backup, _, err := s.Backup(t.Context())
	must(0, err)
	hot := must(io.ReadAll(backup))
	must(0, errors.Join(backup.Close(), s.Close()))
	cold := must(os.ReadFile(path))

	putBack := func(contents []byte) string {
		must(0, os.WriteFile(path, contents, 0o600)) //nolint:gosec // the path is the test's own
		return path
	}
	for _, c := range []struct {
		name string
		path func() string
	}{
		{"a backup of the last start", func() string { return putBack(hot) }},
		{"a copy of the file, from an earlier start", func() string { return putBack(cold) }},
		{"a copy of the file, in a new directory", func() string { return fileOf(t, cold) }},
	} {
		if path := c.path(); !start(path, false) || !start(path, true) || start(path, true) {
			t.Errorf("%s must count as restored until a daemon has recovered from it, and no longer", c.name)
		}
	}
}

func TestAnUpgradeIsNoRestore(t *testing.T) {
	path := fileOf(t, unzipped("v1.db"))
	db := must(bolt.Open(path, 0o600, nil))
	// The fixture is a backup. This makes it a file that a daemon has since grown.
	must(0, db.Update(func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("texts")).Put([]byte("more"), seal(make([]byte, 1<<20)))
	}))
	must(0, db.Close())
	if start(path, true) {
		t.Error("it was taken for a copy")
	}
}
