package process

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Self is this program, even if its file has been replaced since it started.
const Self = "/proc/self/exe"

const (
	setLock     = unix.F_OFD_SETLK
	anyChild    = unix.WALL
	countUnread = unix.TIOCINQ
)

// widenPipe leaves the pipe as it is if the user's limit has been reached.
func widenPipe(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, maxRead) }

func providerAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

func followDescendantsHere(string) (descendants, error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("becoming a subreaper: %w", err)
	}
	return subreaper{}, nil
}

// subreaper adopts every orphan beneath it, so the table's parents tell all.
type subreaper struct{}

func (subreaper) list() []entry { return beneath(table(), os.Getpid()) }

// A subreaper with no child has no descendant.
func (subreaper) awaitNone() {}
