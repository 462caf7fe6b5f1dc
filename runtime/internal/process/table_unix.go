//go:build linux || darwin

package process

import (
	"os"
	"syscall"
)

// identity tells a process from a later one with its number.
type identity struct {
	pid     int
	started int64 // in the system's own unit
}

// entry is a row of the process table.
type entry struct {
	identity
	parent int
	leader int  // of its process session, in the sense of setsid
	zombie bool // dead, and not yet reaped
}

// beneath lists the descendants of some processes, by the parents in a table.
func beneath(rows []entry, pids ...int) (found []entry) {
	children := map[int][]entry{}
	for _, e := range rows {
		children[e.parent] = append(children[e.parent], e)
	}
	for ; len(pids) > 0; pids = pids[1:] {
		for _, child := range children[pids[0]] {
			found = append(found, child)
			pids = append(pids, child.pid)
		}
		delete(children, pids[0])
	}
	return found
}

// signalAll signals each process that is still the one listed.
func signalAll(entries []entry, signals ...syscall.Signal) {
	for _, listed := range entries {
		// On Linux this is a pidfd, so once the check below has passed, no reuse of the number can
		// redirect it. macOS has none: there, the numbers would have to wrap between two calls.
		process, err := os.FindProcess(listed.pid)
		if err != nil {
			continue
		}
		if now, exists := lookUp(listed.pid); exists && now.identity == listed.identity {
			for _, signal := range signals {
				_ = process.Signal(signal) // it may have just exited, or be another user's
			}
		}
		_ = process.Release()
	}
}
