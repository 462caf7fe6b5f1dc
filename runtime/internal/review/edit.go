package review

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Edit replaces some files of a checkout. It needs no git, and replaces a file only if that is, to the byte, what it is meant to replace.
type Edit struct {
	Top string
	// Old and New are folders that have those files as they are, and as they are to be.
	Old, New string
}

// Reversed returns the edit that takes this one back.
func (e Edit) Reversed() Edit { return Edit{Top: e.Top, Old: e.New, New: e.Old} }

// file is what is at a path. The zero value is nothing.
type file struct {
	mode    fs.FileMode
	content []byte // of a link, its target
	exists  bool
}

func (f file) sameContent(other file) bool {
	return f.exists == other.exists && f.mode.Type() == other.mode.Type() && bytes.Equal(f.content, other.content)
}

func (f file) isExecutable() bool { return f.mode&0o100 != 0 }

// read follows no link. blocker is what stands in the place of one of the path's folders, if anything does.
func read(dir, path string) (f file, blocker string, _ error) {
	for parent := filepath.Dir(path); parent != "."; parent = filepath.Dir(parent) {
		if info, err := os.Lstat(filepath.Join(dir, parent)); err == nil && !info.IsDir() {
			blocker = parent
		}
	}
	path = filepath.Join(dir, path)
	info, err := os.Lstat(path)
	switch {
	case blocker != "" || errors.Is(err, fs.ErrNotExist):
		return f, blocker, nil
	case err != nil:
		return f, "", err
	case info.IsDir():
		return f, "", nil
	}
	f = file{mode: info.Mode(), exists: true}
	if info.Mode().IsRegular() {
		f.content, err = os.ReadFile(path)
	} else if info.Mode().Type() == fs.ModeSymlink {
		var target string
		target, err = os.Readlink(path)
		f.content = []byte(target)
	}
	return f, "", err
}

// filesIn lists all but the folders beneath a path in a folder.
func filesIn(dir, path string) (paths []string, _ error) {
	err := filepath.WalkDir(filepath.Join(dir, path), func(found string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, filepath.ToSlash(found[len(dir)+1:]))
		}
		return err
	})
	return paths, err
}

// paths has true for each that is to be removed.
func (e Edit) paths() (map[string]bool, error) {
	old, oldErr := filesIn(e.Old, ".")
	fresh, newErr := filesIn(e.New, ".")
	all := map[string]bool{}
	for _, path := range old {
		all[path] = true
	}
	for _, path := range fresh {
		all[path] = false
	}
	return all, errors.Join(oldErr, newErr)
}

// step is the three versions of one path.
type step struct {
	old, fresh, present file
	blocker             string
}

func (e Edit) look(path string) (s step, _ error) {
	var errs [3]error
	s.old, _, errs[0] = read(e.Old, path)
	s.fresh, _, errs[1] = read(e.New, path)
	s.present, s.blocker, errs[2] = read(e.Top, path)
	return s, errors.Join(errs[:]...)
}

func (s step) isFree() bool { return s.present.sameContent(s.old) || s.present.sameContent(s.fresh) }

// Obstacles lists the paths at which something would be lost.
func (e Edit) Obstacles() (obstacles []string, _ error) {
	paths, err := e.paths()
	if err != nil {
		return nil, err
	}
	stays := func(path string) bool { return !paths[filepath.ToSlash(path)] }
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		s, err := e.look(path)
		if err != nil {
			return nil, err
		}
		var beneath []string
		if s.fresh.exists && !s.present.exists && s.blocker == "" {
			beneath, _ = filesIn(e.Top, path) // most often there is no folder there
		}
		if !s.isFree() || s.fresh.exists && s.blocker != "" && stays(s.blocker) || slices.ContainsFunc(beneath, stays) {
			obstacles = append(obstacles, path)
		}
	}
	return obstacles, nil
}

// Apply passes over a file that has changed since it was planned, and returns those.
func (e Edit) Apply() (skipped []string, _ error) {
	if e == (Edit{}) {
		return nil, nil
	}
	paths, err := e.paths()
	if err != nil {
		return nil, err
	}
	top, err := os.OpenRoot(e.Top)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	// Removals come first, since they may make way for a folder, or for a file in one's place.
	for _, removals := range []bool{true, false} {
		for _, path := range slices.Sorted(maps.Keys(paths)) {
			if paths[path] != removals {
				continue
			}
			isDone, err := e.applyTo(top, path)
			if err != nil {
				return skipped, err
			}
			if !isDone {
				skipped = append(skipped, path)
			}
		}
	}
	return skipped, nil
}

// stagedName is that of a file which is about to take another's place.
const stagedName = ".reeve-staged"

func (e Edit) applyTo(top *os.Root, path string) (isDone bool, _ error) {
	s, err := e.look(path)
	if err != nil || !s.isFree() || s.blocker != "" {
		return s.blocker != "" && !s.fresh.exists, err
	}
	staged := filepath.Join(filepath.Dir(path), stagedName)
	if err := top.RemoveAll(staged); err != nil { // which a kill may have left
		return false, err
	}
	if !s.fresh.exists {
		return true, remove(top, path, s.present)
	}
	if s.present.sameContent(s.fresh) && s.present.mode.Perm() == s.permissions() {
		return true, nil
	}
	if !s.present.exists && !removeEmpty(top, path) {
		return false, nil
	}
	if err := errors.Join(top.MkdirAll(filepath.Dir(path), 0o777), s.write(top, staged)); err != nil {
		return false, err
	}
	return true, top.Rename(staged, path)
}

// remove also removes the folders that this leaves empty, as git does.
func remove(top *os.Root, path string, present file) error {
	if present.exists {
		if err := top.Remove(path); err != nil {
			return err
		}
	}
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if err := top.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return nil
}

// removeEmpty removes a folder that has nothing but folders, and reports whether nothing is left at its path.
func removeEmpty(top *os.Root, path string) bool {
	entries, _ := os.ReadDir(filepath.Join(top.Name(), path)) // most often there is none
	for _, entry := range entries {
		if !entry.IsDir() || !removeEmpty(top, filepath.Join(path, entry.Name())) {
			return false
		}
	}
	err := top.Remove(path)
	return err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// permissions keeps those that a file has, but for whether it can be run, if that is part of the change.
func (s step) permissions() fs.FileMode {
	has := s.present.mode.Perm()
	switch {
	case !s.present.exists || s.present.mode.Type() != s.fresh.mode.Type():
		return s.fresh.mode.Perm()
	case s.old.exists && s.old.mode.IsRegular() && s.old.isExecutable() == s.fresh.isExecutable():
		return has
	case s.fresh.isExecutable():
		return has | has&0o444>>2
	}
	return has &^ 0o111
}

func (s step) write(top *os.Root, path string) error {
	if s.fresh.mode.Type() == fs.ModeSymlink {
		return top.Symlink(string(s.fresh.content), path)
	}
	written, err := top.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = written.Write(s.fresh.content)
	return errors.Join(err, written.Chmod(s.permissions()), written.Sync(), written.Close())
}
