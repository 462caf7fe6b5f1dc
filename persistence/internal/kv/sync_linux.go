package kv

import (
	"os"
	"syscall"
)

// syncData does not wait for the file's times, which would take a write to the file system's journal.
func syncData(file *os.File) error { return syscall.Fdatasync(int(file.Fd())) }
