// Package confine has the kernel hold a provider to a mode. Landlock forbids writing, and bubblewrap makes the sandbox.
//
// A confined provider starts as this same program, which restricts itself and then becomes the provider.
// The package is given paths, and knows no provider.
package confine

import (
	"net"
	"os"
	"os/exec"

	"github.com/reeve-runtime/reeve/actors/record"
)

// ProxyAddress is where the proxy is, within every sandbox. Its port is above those that the kernel hands out.
const ProxyAddress = "127.0.0.1:61080"

// Plan says what a process may do with the files. Whatever it does not name can be read. Of two paths, the longer decides.
// They are absolute, may have links, and need not exist.
type Plan struct {
	record.Confinement
	Dir  string // where the process starts
	Home string

	Hidden   []string
	Writable []string
	// Readable are needed even if they are beneath something that is hidden or replaced.
	Readable []string

	// The rest are for a sandbox alone.
	Bubblewrap string            // from FindBubblewrap
	Protected  []string          // are kept as they are, beneath something that is writable
	Replaced   map[string]string // by path, the folder that takes its place
	Shown      map[string]string // the same, but it can only be read. The path is in one that is replaced
	Ports      []string          // the addresses on loopback, beside the proxy's, that lead out
}

// Launch is how to start a confined process.
type Launch struct {
	Command []string
	Files   []*os.File // its descriptors, from the fourth on. Whoever starts it closes them
	// Monitored says that the process which is started only waits for the provider, and takes it along if it is signalled.
	Monitored bool

	doors *net.UnixConn
}

// Door is a socket that listens within a sandbox, and is served from outside.
type Door struct {
	net.Listener
	Address string // ProxyAddress, or one of the plan's Ports
}

// FindBubblewrap returns its path, or "" if it is not on this process's PATH.
func FindBubblewrap() string {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return ""
	}
	return path
}
