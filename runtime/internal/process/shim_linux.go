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
	awaitLock   = unix.F_OFD_SETLKW
	anyChild    = unix.WALL
	countUnread = unix.TIOCINQ
)

// widenPipe leaves the pipe as it is if the user's limit has been reached.
func widenPipe(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, maxRead) }

func providerAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}

func becomeShim() (descendants, error) {
	_ = os.WriteFile("/proc/self/comm", []byte(shimName), 0) // only for the look of ps
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("becoming a subreaper: %w", err)
	}
	return subreaper{}, nil
}

// subreaper adopts every orphan beneath it, so the table's parents tell all.
type subreaper struct{}

func (subreaper) list() []entry {
	children := map[int][]entry{}
	for _, e := range table() {
		children[e.parent] = append(children[e.parent], e)
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid)
	}
	return found
}

// A subreaper with no child has no descendant.
func (subreaper) awaitNone() {}
