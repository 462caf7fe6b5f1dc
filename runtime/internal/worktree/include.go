package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

const (
	// includeFile has patterns, as .gitignore does.
	includeFile = ".worktreeinclude"

	maxIncluded      = 100_000
	maxIncludedBytes = 1 << 30

	// fileClockStep is longer than one of the clock by which files are stamped.
	fileClockStep = 20 * time.Millisecond
)

// copyIncluded copies the ignored files that the source lists. If there are any, it returns a time that is after them, and before any later change.
func copyIncluded(source, path string, o Order) (readyAt time.Time, _ error) {
	names, err := listIncluded(source, o.Scratch)
	if err != nil || len(names) == 0 {
		return readyAt, err
	}
	path, data, size := disk.Real(path), disk.Real(o.DataDir), int64(0)
	for i, name := range names {
		from, to := filepath.Join(source, name), filepath.Join(path, name)
		info, err := os.Lstat(from)
		_, takenErr := os.Lstat(to)
		isData := disk.IsWithin(source, data) && disk.IsWithin(data, from)
		if err != nil || isData || !errors.Is(takenErr, fs.ErrNotExist) || disk.Real(to) != to {
			continue
		}
		size += info.Size()
		if i >= maxIncluded || size > maxIncludedBytes {
			return readyAt, fmt.Errorf("%s lists over %d files or %d MiB: have the project's setup make those", includeFile, maxIncluded, maxIncludedBytes>>20)
		}
		if err := copyOne(from, to, info); err != nil {
			return readyAt, err
		}
	}
	defer time.Sleep(fileClockStep)
	return time.Now().UTC(), nil
}

func listIncluded(source, scratch string) ([]string, error) {
	patterns, err := disk.ReadFile(filepath.Join(source, includeFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", includeFile, err)
	}
	if slices.Contains(patterns, 0) {
		return nil, fmt.Errorf("%s is binary or UTF-16: save it as UTF-8", includeFile)
	}
	repo, err := git.Open(source, scratch)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	listed, err := repo.Run("ls-files", "-z", "--others", "--ignored", "--exclude-from="+includeFile)
	if err != nil {
		return nil, err
	}
	ignored, err := repo.Ignored(git.Fields(listed))
	return slices.Sorted(maps.Keys(ignored)), err
}

func copyOne(from, to string, info fs.FileInfo) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o750); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil // it is another repository
	}
	return disk.CopyFile(from, to)
}
