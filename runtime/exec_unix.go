//go:build linux || darwin

package runtime

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

func reapInherited() { process.ReapInherited() }

// replaceProcess starts this very program again, if the one on the disk has gone bad since its check.
func replaceProcess(next *successor) error {
	for _, listener := range []*os.File{next.port, next.socket} {
		if _, err := unix.FcntlInt(listener.Fd(), unix.F_SETFD, 0); err != nil {
			return err
		}
	}
	env := append(os.Environ(), fmt.Sprintf("%s=%d %d", listenersVariable, next.port.Fd(), next.socket.Fd()))
	return fmt.Errorf("restarting: %w", errors.Join(syscall.Exec(program, os.Args, env), syscall.Exec(process.Self, os.Args, env)))
}

// keepDescriptorsFromChildren is for those that this program has inherited. Whatever started it may be waiting for a pipe among them to close.
func keepDescriptorsFromChildren() {
	open, _ := os.ReadDir("/dev/fd") // without it, nothing can be known of them
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
