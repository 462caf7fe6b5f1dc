//go:build unix

package kv

import (
	"os"
	"syscall"
)

// copyAccess gives a file the owner, group and mode of another, where it can. A mode is not safe to give without its group.
func copyAccess(from, to *os.File) {
	info, err := from.Stat()
	if err != nil {
		return
	}
	if stat := info.Sys().(*syscall.Stat_t); to.Chown(int(stat.Uid), int(stat.Gid)) == nil {
		_ = to.Chmod(info.Mode()) // it stays private
	}
}
