package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Mirror fills a new folder as a provider's own is, and returns the logins that it has copied there.
func Mirror(m profile.Mirror, dir string) (logins []*Login, err error) {
	root, err := openNew(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range m.Shared {
		err = errors.Join(err, os.MkdirAll(filepath.Join(m.Of, name), 0o700))
	}
	for _, name := range slices.Concat(m.Shared, m.Linked) {
		_, isCopied := m.Copied[name]
		if from := filepath.Join(m.Of, name); disk.Exists(from) && !isCopied && !slices.Contains(m.Logins, name) && !disk.Exists(filepath.Join(dir, name)) {
			err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o700), root.Symlink(from, name))
		}
	}
	for name, from := range m.Copied {
		err = errors.Join(err, copyInto(root, name, from))
	}
	for _, name := range m.Logins {
		login := &Login{users: filepath.Join(m.Of, name), root: root, name: name}
		err = errors.Join(err, login.Sync())
		logins = append(logins, login)
	}
	return logins, err
}

func openNew(dir string) (*os.Root, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func copyInto(root *os.Root, name, from string) error {
	content, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return replace(root, name, content)
}

// replace writes a file in one step, since a provider may be reading it.
func replace(root *os.Root, name string, content []byte) error {
	staged := name + ".reeve"
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(staged)); err != nil {
		return err
	}
	file, err := root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return root.Rename(staged, name)
}
