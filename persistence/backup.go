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
	size, err = read(s, func(b buckets) (int64, error) { return b.tx().WriteTo(file) })
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, 0, errors.Join(err, temporary{file}.Close())
	}
	return temporary{file}, size, nil
}

func (b buckets) tx() *bolt.Tx { return b.records.Tx() }

type temporary struct{ *os.File }

func (t temporary) Close() error { return errors.Join(t.File.Close(), os.RemoveAll(t.Name())) }
