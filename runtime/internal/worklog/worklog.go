// Package worklog keeps a folder for each job that changes files outside the store. A job is noted there
// before it begins, so that the next daemon can finish it or clear it up. The package does not know what the notes say.
package worklog

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// Job is the path of one's folder, in which it may keep whatever it needs.
type Job string

// Begin makes a job that has no note, and so is simply removed if it is left.
func Begin(parent string) (Job, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "")
	return Job(dir), err
}

// Left lists the jobs that have not ended.
func Left(parent string) (jobs []Job) {
	entries, _ := os.ReadDir(parent) // there is none before the first job
	for _, entry := range entries {
		jobs = append(jobs, Job(filepath.Join(parent, entry.Name())))
	}
	return jobs
}

// Path returns one in the job's folder.
func (j Job) Path(name string) string { return filepath.Join(string(j), name) }

// Note replaces the job's note, durably. It is in gob, since a file's name need not be text.
func (j Job) Note(note any) error {
	file, err := os.OpenFile(j.Path("draft"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(file).Encode(note), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(j.Path("draft"), j.Path("note")); err != nil {
		return err
	}
	return errors.Join(Flush(string(j)), Flush(filepath.Dir(string(j))))
}

// Read leaves note as it is if the job has none.
func (j Job) Read(note any) error {
	file, err := os.Open(j.Path("note"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(note)
}

// End removes the note first, so that none is ever left without the files that it speaks of.
func (j Job) End() error {
	if err := os.RemoveAll(j.Path("note")); err != nil {
		return err
	}
	return scratch.Remove(string(j))
}

// Flush makes a file or a directory durable.
func Flush(path string) error {
	if runtime.GOOS == "windows" { // which flushes only what is open for writing
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
