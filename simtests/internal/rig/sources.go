package rig

import (
	"io/fs"
	"path/filepath"
	"sync"
	"testing"
)

// The tests that build programs are all two folders below the root.
var listSources = sync.OnceValue(func() error {
	return filepath.WalkDir("../..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
})

// DependOnSources is for a test that builds a program. The go command notices
// only the files that a test itself looks at, and would reuse a stale result.
func DependOnSources(tb testing.TB) {
	if err := listSources(); err != nil {
		tb.Fatal(err)
	}
}
