package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// orphanPause is the time between looks for an uninterrupted git.
const orphanPause = 10 * time.Millisecond

// tie sees to it that no git is still at work while the next daemon clears up. Most end with this one.
// An uninterrupted one holds a lock on the scratch folder instead, for which Open waits.
func (r *Repository) tie(cmd *exec.Cmd) (untie func(), _ error) {
	if !r.isUninterrupted {
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
		return func() {}, nil
	}
	folder, err := lockFolder(filepath.Dir(r.private))
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{folder}
	return func() { unlock(folder) }, nil
}

func awaitOrphans(scratch string) error {
	folder, err := lockFolder(scratch)
	if err == nil {
		unlock(folder)
	}
	return err
}

func lockFolder(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(timeout); ; time.Sleep(orphanPause) {
		err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		switch {
		case !errors.Is(err, unix.EWOULDBLOCK): // a file system that has no locks has nothing to wait for
			return folder, nil
		case time.Now().After(deadline):
			return nil, errors.Join(errors.New("an earlier git is still at work in "+path), folder.Close())
		}
	}
}

// unlock is more than closing, since a process that is being started has the descriptor too.
func unlock(folder *os.File) {
	_ = unix.Flock(int(folder.Fd()), unix.LOCK_UN)
	_ = folder.Close()
}
