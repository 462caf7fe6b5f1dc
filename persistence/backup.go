package persistence

import (
	"errors"
	"io"
	"os"

	bolt "go.etcd.io/bbolt"
)

// Size returns the size of the file in bytes, or zero if that cannot be told.
func (s *Store) Size() int64 {
	info, err := os.Stat(s.path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// Backup returns a consistent copy of the store and its size, while commits go on. Closing it removes it.
//
// The copy is first made in the temporary directory: a transaction that waited
// for a slow reader would keep the file from growing, and commits with it.
func (s *Store) Backup() (_ io.ReadCloser, size int64, _ error) {
	file, err := os.CreateTemp("", "reeve-backup-")
	if err != nil {
		return nil, 0, err
	}
	_ = os.Remove(file.Name()) // so that not even a crash leaves it, where an open file can be removed
	copied := &backup{file: file}
	if err := guard(func() error { return copied.fill(s) }); err != nil {
		return nil, 0, errors.Join(err, copied.Close())
	}
	return copied, copied.Size(), nil
}

type backup struct {
	*io.SectionReader
	file *os.File
	db   *bolt.DB // closes the file, once it has opened it
}

func (c *backup) fill(s *Store) error {
	_, err := read(s, func(b buckets) (int64, error) { return b.records().Tx().WriteTo(c.file) })
	if err != nil {
		return err
	}
	opened := func(string, int, os.FileMode) (*os.File, error) { return c.file, nil }
	c.db, err = bolt.Open(c.file.Name(), 0o600, &bolt.Options{OpenFile: opened, NoSync: true})
	if err != nil {
		return err
	}
	if err := c.db.Update(markRestored); err != nil {
		return err
	}
	return c.db.View(func(tx *bolt.Tx) error {
		c.SectionReader = io.NewSectionReader(c.file, 0, tx.Size())
		return nil
	})
}

func (c *backup) Close() error {
	var opened io.Closer = c.file
	if c.db != nil {
		opened = c.db
	}
	return errors.Join(opened.Close(), os.RemoveAll(c.file.Name()))
}
