//go:build linux || darwin

package process

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// writeAndNote writes all of data, and calls note under the same hold of the lock as it writes the last byte.
// It does not hold the lock while it waits for room, since the provider may itself be waiting for its output to be read.
func writeAndNote(pipe *os.File, data []byte, lock sync.Locker, note func()) error {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Write(func(fd uintptr) (isOver bool) {
		lock.Lock()
		defer lock.Unlock()
		for len(data) > 0 {
			n, err := unix.Write(int(fd), data)
			switch {
			case err == nil:
				data = data[n:]
			case errors.Is(err, unix.EAGAIN):
				return false
			case !errors.Is(err, unix.EINTR):
				failure = err
				return true
			}
		}
		note()
		return true
	})
	return errors.Join(err, failure)
}
