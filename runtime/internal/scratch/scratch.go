// Package scratch keeps the folders that confined providers write in, in place of the person's own.
//
// An agent can have changed anything in them, so nothing here follows a link that it finds there.
package scratch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// cacheLifetime is how long a cache is kept after the last launch that used it.
const cacheLifetime = 30 * 24 * time.Hour

// Cache returns the folder, in a parent, that all launches with one key share. It removes those that none has used for long.
func Cache(parent, key string) (string, error) {
	dir := filepath.Join(parent, fmt.Sprintf("%.8x", sha256.Sum256([]byte(key))))
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now())); err != nil {
		return "", err
	}
	go func() {
		entries, _ := os.ReadDir(parent) // the next launch tries again
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLifetime {
				_ = Remove(filepath.Join(parent, entry.Name()))
			}
		}
	}()
	return dir, nil
}

// Remove also removes folders that have been made read-only, as Go does to its modules.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700) // the removal says if this mattered
		}
		return nil
	})
	return os.RemoveAll(dir)
}
