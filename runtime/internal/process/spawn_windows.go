package process

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/windows"
)

// Self is this program's file. Without one, starting the demo fails.
var Self, _ = os.Executable()

// maxStatuses is how many a shim ever reports.
const maxStatuses = 2

// shim is a goroutine that holds a job, and the daemon's end of each pipe.
type shim struct {
	stdin, stdout, stderr *os.File
	statuses              chan status
	closed, hurried       chan struct{}
	running               sync.WaitGroup
}

func startShim(spec Spec) (*shim, error) {
	j, err := newJob(spec)
	if err != nil {
		return nil, err
	}
	s := &shim{statuses: make(chan status, maxStatuses), closed: make(chan struct{}), hurried: make(chan struct{})}
	var errs [3]error
	s.stdin, j.stdio[0], errs[0] = newPipe(windows.PIPE_ACCESS_OUTBOUND, windows.GENERIC_READ|windows.FILE_WRITE_ATTRIBUTES)
	s.stdout, j.stdio[1], errs[1] = newPipe(windows.PIPE_ACCESS_INBOUND, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
	s.stderr, j.stdio[2], errs[2] = newPipe(windows.PIPE_ACCESS_INBOUND, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
	if err := errors.Join(errs[:]...); err != nil {
		j.close()
		closeAll(s.stdin, s.stdout, s.stderr)
		return nil, err
	}
	s.running.Go(func() {
		defer j.close()
		contain(j, spec.KillGrace, s.closed, s.hurried, func(next status) { s.statuses <- next })
	})
	return s, nil
}

func (s *shim) next() status { return <-s.statuses }

func (s *shim) close() { close(s.closed) }

func (s *shim) hurry() { close(s.hurried) }

// wait returns once everything in the job is dead.
func (s *shim) wait(Spec) {
	s.running.Wait()
	closeAll(s.stdout, s.stderr)
}
