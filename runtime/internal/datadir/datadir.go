// Package datadir knows the files in a daemon's data directory, which is how
// clients on the same machine find the daemon. It does not look inside the store.
package datadir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir is a data directory.
type Dir string

// Daemon is what daemon.json holds.
type Daemon struct {
	URL string `json:"url"`
	PID int    `json:"pid"`
	// Socket is the name of the unix socket in the directory, at which it also serves.
	Socket string `json:"socket"`
}

// Default returns $REEVE_DATA, or else reeve in the user's state directory.
func Default() (Dir, error) {
	if dir := os.Getenv("REEVE_DATA"); dir != "" {
		return Dir(dir), nil
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return Dir(filepath.Join(state, "reeve")), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot choose a data directory, so set REEVE_DATA: %w", err)
	}
	return Dir(filepath.Join(home, ".local", "state", "reeve")), nil
}

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// Store is the path of the store.
func (d Dir) Store() string { return d.path("reeve.db") }

// SocketName is the daemon's Socket.
const SocketName = "reeve.sock"

// Socket is the path at which the daemon serves the clients of this machine.
func (d Dir) Socket() string { return d.path(SocketName) }

// Lock is the path of the file in which each shim locks its thread.
func (d Dir) Lock() string { return d.path("threads.lock") }

// Scratch is the path of the folder in which a confined session writes, and a shim keeps what it needs for checkpoints. It goes with the session.
func (d Dir) Scratch(session string) string { return filepath.Join(d.path("scratch"), session) }

// Chores is the path of the directory that has a folder for each piece of work on files that is under way.
func (d Dir) Chores() string { return d.path("chores") }

// Caches is the path of the directory that has confined sessions' caches.
func (d Dir) Caches() string { return d.path("caches") }

// Shims is the path of the directory that has a file for each shim.
func (d Dir) Shims() string { return d.path("shims") }

// The names there are a session's id and one of these.
const (
	SocketSuffix = ".sock"
	ExpirySuffix = ".expired"
)

// ShimSocket is the path at which a session's shim listens. The shim removes it once all its processes are dead.
func (d Dir) ShimSocket(session string) string { return filepath.Join(d.Shims(), session+SocketSuffix) }

// ShimExpiry is what the shim renames that to instead, if its lease has run out.
func (d Dir) ShimExpiry(session string) string { return filepath.Join(d.Shims(), session+ExpirySuffix) }

// Worktrees is the path of the directory that holds threads' git worktrees.
func (d Dir) Worktrees() string { return d.path("worktrees") }

const workerName = "as-worker"

// Worker is the directory of this machine's worker. It is apart, since the machine may have a daemon too.
func (d Dir) Worker() Dir { return Dir(d.path(workerName)) }

// Whole is all that agents are to be kept from: for a worker's directory, the one that it is in.
func (d Dir) Whole() string {
	if filepath.Base(string(d)) == workerName {
		return filepath.Dir(string(d))
	}
	return string(d)
}

// Mirrors is the path of the directory that has copies of other machines' repositories.
func (d Dir) Mirrors() string { return d.path("mirrors") }

// Contact is the path of the file by which a worker's shims know how long it has been cut off.
func (d Dir) Contact() string { return d.path("contact") }

// WorkerLock is the path of the file that a running worker has locked.
func (d Dir) WorkerLock() string { return d.path("worker.lock") }

// Create makes the directory, for its owner alone, unless it exists.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("cannot create the data directory: %w", err)
	}
	return nil
}
