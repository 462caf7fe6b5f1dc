package datadir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/reeve-runtime/reeve/runtime/internal/durable"
)

// File names one that is replaced whole.
type File string

// The files.
const (
	Tokens        File = "tokens.json"        // the hashes of those that people have made
	Notifications File = "notifications.json" // that have yet to be sent
	Roster        File = "workers.json"       // a daemon's list of its workers
	WorkersKey    File = "workers.key"        // by which they know it
	Join          File = "join"               // a worker's join string
	Installation  File = "installation"       // a worker's name for its data directory

	tokenFile    File = "token"
	announcement File = "daemon.json"
)

// Path returns that of a file.
func (d Dir) Path(file File) string { return d.path(string(file)) }

// Save replaces a file, durably.
func (d Dir) Save(file File, contents []byte) error {
	if err := d.draft(file, contents); err != nil {
		return err
	}
	return durable.Rename(d.Path(file+draftSuffix), d.Path(file))
}

// SaveWithoutSync is Save for a file that a power cut may lose.
func (d Dir) SaveWithoutSync(file File, contents []byte) error {
	if err := d.draft(file, contents); err != nil {
		return err
	}
	return d.publish(file)
}

// Token returns the person's token.
func (d Dir) Token() (string, error) {
	token, err := os.ReadFile(d.Path(tokenFile))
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
	return token, d.Save(tokenFile, []byte(token))
}

// DraftAnnouncement takes the room on the disk that Announce needs.
func (d Dir) DraftAnnouncement(daemon Daemon) error {
	encoded, err := json.Marshal(daemon)
	if err != nil {
		return err
	}
	return d.draft(announcement, encoded)
}

// Announce says where the daemon serves, as drafted.
func (d Dir) Announce() error { return d.publish(announcement) }

// Withdraw takes the announcement back, or its draft, and removes the socket.
func (d Dir) Withdraw() error {
	return errors.Join(os.RemoveAll(d.Path(announcement)), os.RemoveAll(d.Path(announcement+draftSuffix)), os.RemoveAll(d.Socket()))
}

// Daemon returns the announced daemon, if its process is still there. One that
// was killed leaves its file behind, and its port may now be a stranger's.
func (d Dir) Daemon() (daemon Daemon, running bool) {
	encoded, err := os.ReadFile(d.Path(announcement))
	if err != nil || json.Unmarshal(encoded, &daemon) != nil {
		return daemon, false
	}
	return daemon, isRunning(daemon.PID)
}

const draftSuffix = ".new"

// draft writes a file, for its owner alone, under another name, so that no reader sees a part of it.
func (d Dir) draft(file File, contents []byte) error {
	err := os.WriteFile(d.Path(file+draftSuffix), append(contents, '\n'), 0o600)
	if err != nil {
		_ = os.Remove(d.Path(file + draftSuffix)) // it may not have been made
	}
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("the disk is full: make room, and start again: %w", err)
	}
	return err
}

func (d Dir) publish(file File) error { return os.Rename(d.Path(file+draftSuffix), d.Path(file)) }
