package process

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Self is this program's file. Without one, starting a provider fails.
var Self, _ = os.Executable()

const (
	// This kind of lock belongs to a process, and ends when that closes any
	// descriptor of the file. Each shim has just the one.
	setLock     = unix.F_SETLK
	anyChild    = 0
	countUnread = 0x4004667f // FIONREAD, which package unix lacks
)

// A pipe's size cannot be set.
func widenPipe(uintptr) {}

// macOS has no signal for the death of a parent.
func providerAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

func followDescendantsHere(mark string) (descendants, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, fmt.Errorf("watching for forks: %w", err)
	}
	syscall.CloseOnExec(queue)
	return track(mark, forkQueue(queue))
}

// forkQueue is a kqueue. Its events do not name the child, and macOS refuses
// NOTE_TRACK, so an event can only prompt a look at the table.
type forkQueue int

func (q forkQueue) watch(pid int) {
	change := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: unix.NOTE_FORK}
	_, _ = unix.Kevent(int(q), []unix.Kevent_t{change}, nil, nil) // if it has just exited, it will not fork
}

func (q forkQueue) await(limit time.Duration) {
	var events [64]unix.Kevent_t // any more prompt the next look
	timeout := unix.NsecToTimespec(limit.Nanoseconds())
	_, _ = unix.Kevent(int(q), nil, events[:], &timeout) // an interruption costs one needless look
}
