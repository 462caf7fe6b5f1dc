// Package disk looks at files that may be a stranger's, or an agent's. It follows their links, and knows a git checkout.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Every read has a limit, and none opens a pipe or a device, which would wait.

const (
	// maxFile is the size of the largest file that is read whole, in bytes.
	maxFile = 1 << 20
	// MaxTail is how much of the end of a file LastLines reads, in bytes.
	MaxTail = 1 << 20
)

// ReadFile returns a file's text without its byte order mark.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return nil, fmt.Errorf("it has %d bytes, and was last changed at %s", info.Size(), info.ModTime().UTC())
	}
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// LastLines returns as many as can be read from the end of a file, the last first. Those at either end may be cut.
func LastLines(path string) [][]byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-MaxTail), MaxTail)) // what was read still counts
	lines := bytes.Split(text, []byte("\n"))
	slices.Reverse(lines)
	return lines
}

// Entries lists up to limit of a directory's, by name. It is not complete if there are more, or they cannot be listed.
func Entries(dir string, limit int) (entries []os.DirEntry, complete bool) {
	if !IsDir(dir) {
		return nil, true
	}
	opened, err := os.Open(dir)
	if err != nil {
		return nil, false
	}
	defer opened.Close()
	entries, _ = opened.ReadDir(limit + 1) // an empty one gives io.EOF
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries[:min(len(entries), limit)], len(entries) <= limit
}

// FilesUnder lists the files beneath a folder, shallowest first, less the files and folders that skip names.
// It follows links, as providers do. It looks at no more than limit entries, which also ends a loop of links.
func FilesUnder(folder string, limit int, skip func(path string) bool) (files []string, complete bool) {
	complete = true
	for dirs := []string{folder}; len(dirs) > 0; dirs = dirs[1:] {
		entries, all := Entries(dirs[0], limit)
		complete = complete && all
		limit -= len(entries)
		for _, entry := range entries {
			path := filepath.Join(dirs[0], entry.Name())
			switch {
			case skip(path):
			case IsDir(path):
				dirs = append(dirs, path)
			default:
				files = append(files, path)
			}
		}
	}
	return files, complete
}

// Exists reports whether there is anything at a path. It follows links, as IsDir and SameFile do.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether there is a directory at a path.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// IsWithin reports whether a path is dir or beneath it, by their names alone.
func IsWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
