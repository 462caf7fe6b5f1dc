// Package datadir knows the files in a daemon's data directory, which is how
// clients on the same machine find the daemon. It does not look inside the store.
package datadir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Dir is a data directory.
type Dir string

// Daemon is what daemon.json holds.
type Daemon struct {
	URL string `json:"url"`
	PID int    `json:"pid"`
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

// Lock is the path of the file in which each shim locks its thread.
func (d Dir) Lock() string { return d.path("threads.lock") }

// Worktrees is the path of the directory that holds threads' git worktrees.
func (d Dir) Worktrees() string { return d.path("worktrees") }

// Create makes the directory, for its owner alone, unless it exists.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("cannot create the data directory: %w", err)
	}
	return nil
}

// Token returns the person's token.
func (d Dir) Token() (string, error) {
	token, err := os.ReadFile(d.path("token"))
	return strings.TrimSpace(string(token)), err
}

// EnsureToken returns the token, making one if there is none.
func (d Dir) EnsureToken() (string, error) {
	token, err := d.Token()
	if token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text()
	return token, d.replace("token", []byte(token))
}

// Announce says where the daemon serves.
func (d Dir) Announce(daemon Daemon) error {
	encoded, err := json.Marshal(daemon)
	if err != nil {
		return err
	}
	return d.replace("daemon.json", encoded)
}

// Withdraw takes the announcement back.
func (d Dir) Withdraw() error { return os.RemoveAll(d.path("daemon.json")) }

// Daemon returns the announced daemon, if its process is still there. One that
// was killed leaves its file behind, and its port may now be a stranger's.
func (d Dir) Daemon() (daemon Daemon, running bool) {
	encoded, err := os.ReadFile(d.path("daemon.json"))
	if err != nil || json.Unmarshal(encoded, &daemon) != nil {
		return daemon, false
	}
	return daemon, isRunning(daemon.PID)
}

// replace writes a file, for its owner alone, so that no reader sees a part of it.
func (d Dir) replace(name string, contents []byte) error {
	draft := d.path(name + ".new")
	if err := os.WriteFile(draft, append(contents, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, d.path(name))
}
