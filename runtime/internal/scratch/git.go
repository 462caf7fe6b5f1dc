package scratch

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// RealGitDir is the name, in a stand-in, at which a sandbox is to show the real directory.
const RealGitDir = ".real"

const (
	maxGitEntries = 1000
	// lockDepth is how many links git follows to find where a file's lock goes.
	lockDepth = 5
)

// GitDir fills a stand-in for a repository's common directory, with a link for each entry that is not mounted.
// Git takes packed-refs.lock there to delete any ref, even the one that ends a rebase, and the real directory cannot be writable.
func GitDir(common, dir string, isMounted func(name string) bool) error {
	root, err := openNew(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := []string{"lfs", "shallow"} // which would otherwise be made here, and lost
	entries, _ := disk.Entries(common, maxGitEntries)
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(names, name) && name != "packed-refs" && filepath.Ext(name) != ".lock" && name[0] != '.' {
			names = append(names, name)
		}
	}
	for _, name := range slices.DeleteFunc(names, isMounted) {
		err = errors.Join(err, root.Symlink(filepath.Join(RealGitDir, name), name))
	}
	// So git reads the real packed-refs, locks it here, and cannot write another.
	link := "packed-refs"
	for i := range lockDepth {
		next := fmt.Sprint(".packed-refs", i)
		err = errors.Join(err, root.Symlink(next, link))
		link = next
	}
	return errors.Join(err, root.Symlink(filepath.Join(RealGitDir, "packed-refs"), link), root.Mkdir(link+".new", 0o700))
}
