//go:build unix

package disk

import "syscall"

// Space returns the size of the file system that has a file, and how much of it this user can still write, in bytes.
func Space(path string) (size, free int64, _ error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(path, &stat)
	block := uint64(stat.Bsize)
	return int64(stat.Blocks * block), int64(stat.Bavail * block), err
}
