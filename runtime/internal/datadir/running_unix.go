//go:build unix

package datadir

import "syscall"

// To kill, a number below 1 is a group of processes.
func isRunning(pid int) bool { return pid > 0 && syscall.Kill(pid, 0) == nil }
