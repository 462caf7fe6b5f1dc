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
	"syscall"

	"github.com/reeve-runtime/reeve/runtime/internal/durable"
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

const tokensName = "tokens.json"

// Tokens is the path of the file that has the hashes of the tokens that people have made.
func (d Dir) Tokens() string { return d.path(tokensName) }

// SaveTokens replaces that file, durably.
func (d Dir) SaveTokens(contents []byte) error { return d.saveDurably(tokensName, contents) }

func (d Dir) saveDurably(name string, contents []byte) error {
	if err := d.draft(name, contents); err != nil {
		return err
	}
	return durable.Rename(d.path(name+draftSuffix), d.path(name))
}

const notificationsName = "notifications.json"

// Notifications is the path of the file that has those which have yet to be sent.
func (d Dir) Notifications() string { return d.path(notificationsName) }

// SaveNotifications replaces that file.
func (d Dir) SaveNotifications(contents []byte) error {
	if err := d.draft(notificationsName, contents); err != nil {
		return err
	}
	return d.publish(notificationsName)
}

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

// File names one that is replaced whole.
type File string

// The files of workers: a daemon's list of them and its key, and a worker's own join string and name for this installation.
const (
	Roster       File = "workers.json"
	WorkersKey   File = "workers.key"
	Join         File = "join"
	Installation File = "installation"
)

// Path returns that of a file.
func (d Dir) Path(file File) string { return d.path(string(file)) }

// Save replaces a file, durably.
func (d Dir) Save(file File, contents []byte) error { return d.saveDurably(string(file), contents) }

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
	return d.ReplaceToken()
}

// ReplaceToken makes a new token, and returns it.
func (d Dir) ReplaceToken() (string, error) {
	token := rand.Text()
	return token, d.saveDurably("token", []byte(token))
}

// DraftAnnouncement takes the room on the disk that Announce needs.
func (d Dir) DraftAnnouncement(daemon Daemon) error {
	encoded, err := json.Marshal(daemon)
	if err != nil {
		return err
	}
	return d.draft("daemon.json", encoded)
}

// Announce says where the daemon serves, as drafted.
func (d Dir) Announce() error { return d.publish("daemon.json") }

// Withdraw takes the announcement back, or its draft, and removes the socket.
func (d Dir) Withdraw() error {
	return errors.Join(os.RemoveAll(d.path("daemon.json")), os.RemoveAll(d.path("daemon.json"+draftSuffix)), os.RemoveAll(d.Socket()))
}

// Daemon returns the announced daemon, if its process is still there. One that
// was killed leaves its file behind, and its port may now be a stranger's.
func (d Dir) Daemon() (daemon Daemon, running bool) {
	encoded, err := os.ReadFile(d.path("daemon.json"))
	if err != nil || json.Unmarshal(encoded, &daemon) != nil {
		return daemon, false
	}
	return daemon, isRunning(daemon.PID)
}

const draftSuffix = ".new"

// draft writes a file, for its owner alone, under another name, so that no reader sees a part of it.
func (d Dir) draft(name string, contents []byte) error {
	err := os.WriteFile(d.path(name+draftSuffix), append(contents, '\n'), 0o600)
	if err != nil {
		_ = os.Remove(d.path(name + draftSuffix)) // it may not have been made
	}
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("the disk is full: make room, and start again: %w", err)
	}
	return err
}

func (d Dir) publish(name string) error { return os.Rename(d.path(name+draftSuffix), d.path(name)) }
