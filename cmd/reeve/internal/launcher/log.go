package launcher

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

const (
	logName = "daemon.log"
	// maxLog is the size past which a background daemon's log is put aside, in bytes.
	maxLog = 8 << 20
)

// openLog returns a background daemon's log, and where the next line will start.
func openLog(dir string) (*os.File, int64, error) {
	log, err := os.OpenFile(filepath.Join(dir, logName), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, 0, err
	}
	rotatingLog{log, log.Name()}.rotateIfFull()
	end, err := log.Seek(0, io.SeekEnd)
	return log, end, err
}

// BoundLog returns a writer to a daemon's stderr. If that is the data directory's log, it keeps the file's size bounded.
// Its writes must not overlap, and a slog handler's do not.
func BoundLog(stderr *os.File, dir string) io.Writer {
	path := filepath.Join(dir, logName)
	own, ownErr := stderr.Stat()
	log, logErr := os.Stat(path)
	if ownErr != nil || logErr != nil || !os.SameFile(own, log) {
		return stderr
	}
	return rotatingLog{stderr, path}
}

type rotatingLog struct {
	file *os.File
	path string
}

func (l rotatingLog) Write(line []byte) (int, error) {
	l.rotateIfFull()
	return l.file.Write(line)
}

// rotateIfFull copies the file and empties it. After a rename, a crash's trace and the lines of a restarted daemon would go to the old one.
func (l rotatingLog) rotateIfFull() {
	if info, err := l.file.Stat(); err != nil || info.Size() <= maxLog {
		return
	}
	_ = copyFile(l.path, l.path+".old") // on a full disk the newest lines matter more
	if os.Truncate(l.path, 0) == nil {
		_, _ = l.file.Seek(0, io.SeekStart) // for one that a shell has opened, not to append
	}
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
