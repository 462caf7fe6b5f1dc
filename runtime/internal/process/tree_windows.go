package process

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// Self is this program's file. Without one, starting the demo fails.
var Self, _ = os.Executable()

func newTree(spec Spec) (tree, pipes, error) {
	j, err := newJob(spec)
	if err != nil {
		return nil, pipes{}, err
	}
	var (
		ours pipes
		errs [3]error
	)
	ours.stdin, j.stdio[0], errs[0] = newPipe(windows.PIPE_ACCESS_OUTBOUND, windows.GENERIC_READ|windows.FILE_WRITE_ATTRIBUTES)
	ours.stdout, j.stdio[1], errs[1] = newPipe(windows.PIPE_ACCESS_INBOUND, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
	ours.stderr, j.stdio[2], errs[2] = newPipe(windows.PIPE_ACCESS_INBOUND, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES)
	if err := errors.Join(errs[:]...); err != nil {
		j.close()
		closeAll(ours.stdin, ours.stdout, ours.stderr)
		return nil, pipes{}, err
	}
	return j, ours, nil
}
