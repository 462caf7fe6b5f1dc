//go:build linux || darwin

package disk

import "syscall"

// HasOtherNames reports whether a file is one of several hard links.
func HasOtherNames(path string) bool {
	var info syscall.Stat_t
	return syscall.Stat(path, &info) == nil && info.Mode&syscall.S_IFMT == syscall.S_IFREG && info.Nlink > 1
}
