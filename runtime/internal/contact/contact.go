// Package contact lets a worker tell its shims when the daemon last heard from it, in a way that fails safe:
// a worker that is paused, dead or asleep tells them nothing, and the time grows old.
//
// The time is that of a file, on a clock that counts sleep and that nobody sets.
package contact

import (
	"errors"
	"math"
	"os"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// Note says that the daemon has heard something which was sent at a time that Now gave.
func Note(dir datadir.Dir, sentAt time.Duration) error {
	file, err := os.OpenFile(dir.Contact(), os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Chtimes(dir.Contact(), time.Time{}, time.Unix(0, int64(sentAt))))
}

// Age is how long ago that was.
func Age(dir datadir.Dir) time.Duration {
	info, err := os.Stat(dir.Contact())
	if err != nil {
		return math.MaxInt64
	}
	return Now() - time.Duration(info.ModTime().UnixNano())
}
