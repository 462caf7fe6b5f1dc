package pi

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// maxEntries is how many files and directories one search looks at.
const maxEntries = 5000

// listDir does not say what it leaves out: what cannot be listed here, Pi cannot list either.
func listDir(path string, limit int) []os.DirEntry {
	entries, _ := disk.Entries(path, limit)
	return entries
}

// search finds files. It follows symbolic links, as Pi does.
type search struct {
	skips   func(path, realPath string) bool
	visited map[string]bool // by real path
	entries int
}

func newSearch(skips func(path, realPath string) bool) *search {
	return &search{skips: skips, visited: map[string]bool{}}
}

func (s *search) isCutShort() bool { return s.entries > maxEntries }

// files returns those at or beneath a path that the search has not found before.
func (s *search) files(path string) (found []string) {
	s.entries++
	if s.isCutShort() {
		return nil
	}
	realPath, err := filepath.EvalSymlinks(path)
	if err != nil || s.visited[realPath] || s.skips(path, realPath) {
		return nil
	}
	s.visited[realPath] = true
	if !disk.IsDir(path) {
		return []string{path}
	}
	for _, entry := range listDir(path, maxEntries) {
		found = append(found, s.files(filepath.Join(path, entry.Name()))...)
	}
	return found
}

func isCode(path string) bool {
	return filepath.Base(path) == "package.json" ||
		slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(path))
}
