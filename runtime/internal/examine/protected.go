package examine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// Protected says which files decide what runs, or is allowed, later.
type Protected struct {
	Names   []string // of files and folders at any depth, in lower case
	Folders []string // and all that is beneath them
}

// maxLinked is how many entries of each protected folder in the directory are looked at, for links that lead out of it.
const maxLinked = 100

// protectionCheck looks at the disk afresh for each request, since the agent may have made a link since the last.
func (e *Examiner) protectionCheck() func(path string) bool {
	// Reeve and providers each keep worktrees among their own files. The folders that hold this one are protected only around it.
	var folders, holders []string
	for _, folder := range e.Folders {
		folder = disk.Real(folder)
		if disk.IsWithin(filepath.Join(folder, "worktrees"), e.realDir) {
			holders = append(holders, folder)
		} else {
			folders = append(folders, folder)
		}
	}
	for _, name := range e.Names {
		path := filepath.Join(e.realDir, name)
		folders = append(folders, disk.Real(path))
		entries, _ := disk.Entries(path, maxLinked)
		for _, entry := range entries {
			folders = append(folders, disk.Real(filepath.Join(path, entry.Name())))
		}
	}
	return func(path string) bool {
		holds := func(folder string) bool { return disk.IsWithin(folder, path) }
		own := path
		if holds(e.checkout.Top) {
			own = strings.TrimPrefix(path, e.checkout.Top)
		} else if slices.ContainsFunc(holders, holds) {
			return true
		}
		// Some file systems take no notice of case.
		names := strings.Split(strings.ToLower(own), string(filepath.Separator))
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(e.Names, name) }) ||
			slices.ContainsFunc(folders, holds)
	}
}
