package review

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/durable"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// This file turns a change between trees into an Edit.

// stage returns the files that are in the way, if any. also has, by path, another version that may be replaced.
func (c *Checkout) stage(changes []git.Change, also map[string]git.Entry) (e Edit, obstacles []string, _ error) {
	dir, err := os.MkdirTemp(string(c.chore), "edit")
	if err != nil {
		return e, nil, err
	}
	e = Edit{Top: c.Top, Old: filepath.Join(dir, "old"), New: filepath.Join(dir, "new")}
	absent, err := c.leftOut()
	if err != nil {
		return e, nil, err
	}
	before, after := map[string]git.Entry{}, map[string]git.Entry{}
	for _, change := range changes {
		if absent[change.Path] && !disk.Exists(filepath.Join(c.Top, change.Path)) {
			continue
		}
		before[change.Path] = change.Old
		after[change.Path] = change.New
	}
	if err := errors.Join(c.checkOut(before, e.Old), c.checkOut(after, e.New)); err != nil {
		return e, nil, err
	}
	obstacles, err = e.Obstacles()
	if err != nil {
		return e, nil, err
	}
	obstacles = slices.DeleteFunc(obstacles, func(path string) bool {
		other, hasOther := also[path]
		return c.takeAsOld(e, path, before[path]) || hasOther && c.takeAsOld(e, path, other)
	})
	return e, obstacles, flushAll(dir)
}

// leftOut has the paths that a sparse checkout lacks.
func (c *Checkout) leftOut() (map[string]bool, error) {
	listing, err := c.Run("ls-files", "-t", "-z")
	absent := map[string]bool{}
	for _, line := range git.Fields(listing) {
		if path, isSkipped := strings.CutPrefix(line, "S "); isSkipped {
			absent[path] = true
		}
	}
	return absent, err
}

// indexOf returns a view whose index has just these entries.
func (c *Checkout) indexOf(entries map[string]git.Entry) (*git.Repository, error) {
	dir, err := os.MkdirTemp(string(c.chore), "index")
	if err != nil {
		return nil, err
	}
	view := c.WithIndex(filepath.Join(dir, "index"))
	var input strings.Builder
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[path]; e != (git.Entry{}) {
			input.WriteString(e.Mode + " " + e.ID + "\t" + path + "\x00")
		}
	}
	_, err = view.RunWithInput(input.String(), "update-index", "-z", "--index-info")
	return view, err
}

// checkOut writes files into a new folder, as git would into the checkout. A submodule's are its own affair.
func (c *Checkout) checkOut(entries map[string]git.Entry, dir string) error {
	files := maps.Clone(entries)
	maps.DeleteFunc(files, func(_ string, e git.Entry) bool { return !e.IsFile() })
	index, err := c.indexOf(files)
	if err := errors.Join(err, os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	_, err = index.Run("checkout-index", "--all", "--prefix="+dir+"/")
	return err
}

// takeAsOld lets a file be replaced that git would store as a given version, though its line endings may differ. A filter
// could be dropping more than that, such as a notebook's output, and so a file that has one must be the same to the byte.
func (c *Checkout) takeAsOld(e Edit, path string, version git.Entry) bool {
	file, old := filepath.Join(c.Top, path), filepath.Join(e.Old, path)
	if disk.Real(file) != file {
		return false
	}
	info, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return !version.IsFile() && os.RemoveAll(old) == nil
	}
	if err != nil || !info.Mode().IsRegular() || !version.IsFile() {
		return false
	}
	filter, filterErr := c.Run("check-attr", "-z", "filter", "--", path)
	id, idErr := c.Run("hash-object", "--", path)
	if filterErr != nil || idErr != nil || id != version.ID || !strings.HasSuffix(filter, "\x00unspecified\x00") {
		return false
	}
	return errors.Join(os.RemoveAll(old), os.MkdirAll(filepath.Dir(old), 0o700), disk.CopyFile(file, old)) == nil
}

func flushAll(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return durable.Flush(path)
	})
}
