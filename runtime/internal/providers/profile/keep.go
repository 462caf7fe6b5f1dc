package profile

import (
	"errors"
	"os"
	"path/filepath"
)

// Keep puts a file in the data directory, and returns its absolute path.
// It replaces the file in one step, since another process may be loading it.
func (p Place) Keep(name string, content []byte) (string, error) {
	path, err := filepath.Abs(filepath.Join(p.DataDir, name))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	staged, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return "", err
	}
	_, err = staged.Write(content)
	err = errors.Join(err, staged.Close())
	if err == nil {
		err = os.Rename(staged.Name(), path)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(staged.Name()))
	}
	return path, nil
}
