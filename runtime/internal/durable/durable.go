// Package durable writes files that outlast a loss of power. It knows nothing of what is in them.
package durable

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Flush makes a file or a directory durable. On Windows, which flushes only what is open for writing, it does nothing.
func Flush(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	return flush(path, os.O_RDONLY)
}

// Rename puts a draft that is whole in the place of a file beside it. After a crash, there is either all of the old one or all of the new.
func Rename(draft, path string) error {
	if err := flush(draft, os.O_WRONLY); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return Flush(filepath.Dir(path))
}

func flush(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
