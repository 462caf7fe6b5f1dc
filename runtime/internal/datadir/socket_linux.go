package datadir

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
)

// byShortPath lets a socket be in any directory, though its address has room for only about 100 bytes.
func byShortPath(socket string, use func(*net.UnixAddr) error) error {
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(socket))})
}
