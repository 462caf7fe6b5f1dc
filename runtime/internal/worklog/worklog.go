// Package worklog keeps a folder for each chore that changes files outside the store. A chore is noted there
// before it begins, so that the next daemon can finish it or clear it up. The package does not know what the notes say.
package worklog

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/durable"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// Chore is the path of one's folder, in which it may keep whatever it needs.
type Chore string

// Begin makes a chore that has no note, and so is simply removed if it is left.
func Begin(parent string) (Chore, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "")
	return Chore(dir), err
}

// Left lists the chores that have not ended.
func Left(parent string) (chores []Chore) {
	entries, _ := os.ReadDir(parent) // there is none before the first chore
	for _, entry := range entries {
		chores = append(chores, Chore(filepath.Join(parent, entry.Name())))
	}
	return chores
}

// Name is the same on every machine that has a folder for the chore.
func (c Chore) Name() string { return filepath.Base(string(c)) }

// Path returns one in the chore's folder.
func (c Chore) Path(name string) string { return filepath.Join(string(c), name) }

// Note replaces the chore's note, durably. It is in gob, since a file's name need not be text.
func (c Chore) Note(note any) error {
	file, err := os.OpenFile(c.Path("draft"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(note), file.Close()); err != nil {
		return err
	}
	if err := durable.Rename(c.Path("draft"), c.Path("note")); err != nil {
		return err
	}
	return durable.Flush(filepath.Dir(string(c)))
}

// Read leaves note as it is if the chore has none.
func (c Chore) Read(note any) error {
	file, err := os.Open(c.Path("note"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(note)
}

// End removes the note first, so that none is ever left without the files that it speaks of.
func (c Chore) End() error {
	if err := os.RemoveAll(c.Path("note")); err != nil {
		return err
	}
	return scratch.Remove(string(c))
}
