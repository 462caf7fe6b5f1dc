package datadir

import "net"

// byShortPath has no shorter one to give here.
func byShortPath(socket string, use func(*net.UnixAddr) error) error {
	return use(&net.UnixAddr{Net: "unix", Name: socket})
}
