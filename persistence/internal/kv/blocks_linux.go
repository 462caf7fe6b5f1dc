package kv

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncData does not wait for the file's times, which would take a write to the file system's journal.
func syncData(file *os.File) error { return unix.Fdatasync(int(file.Fd())) }

// freedAtOnce is in bytes. A file system frees a file in one step, for which every sync waits: a second for each gigabyte.
const freedAtOnce = 8 << 20

// closeReplaced closes a file, and frees its blocks a few at a time unless it still has a name.
// It spares the start: an Open that is waiting for this file's lock reads that, before it sees that the file has been replaced.
func closeReplaced(file *boltFile) error {
	fd, err := unix.FcntlInt(file.handle.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	defer unix.Close(fd)
	if err := file.Close(); err != nil {
		return err
	}
	var stat unix.Stat_t
	err = unix.Fstat(fd, &stat)
	for size := stat.Size - freedAtOnce; err == nil && stat.Nlink == 0 && size >= freedAtOnce; size -= freedAtOnce {
		err = errors.Join(unix.Ftruncate(fd, size), unix.Fsync(fd))
	}
	return err
}
