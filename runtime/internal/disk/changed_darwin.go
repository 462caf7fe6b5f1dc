package disk

import (
	"syscall"
	"time"
)

// ChangedSince reports whether a file has been made, moved or changed after a time. Unlike its time of modification, that cannot be set.
func ChangedSince(path string, since time.Time) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) != nil || time.Unix(info.Ctimespec.Unix()).After(since)
}
