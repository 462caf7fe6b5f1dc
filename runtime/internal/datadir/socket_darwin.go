package datadir

import (
	"net"
	"os"
	"path/filepath"
)

// byShortPath lets a socket be in any directory, though its address has room for only about 100 bytes.
func byShortPath(socket string, use func(*net.UnixAddr) error) error {
	private, err := os.MkdirTemp("/tmp", "reeve") // $TMPDIR is long there
	if err != nil {
		return err
	}
	defer os.RemoveAll(private)
	short := filepath.Join(private, "dir")
	if err := os.Symlink(filepath.Dir(socket), short); err != nil {
		return err
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(short, filepath.Base(socket))})
}
