// Package system is what the command line needs of the operating system to start other programs: a daemon that outlasts it,
// a browser, and one that takes over its terminal. It does not know what any of them is for.
package system

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const lockPoll = 10 * time.Millisecond

// Lock waits until no other process has locked a file, which it creates if need be.
func Lock(ctx context.Context, path string) (unlock func(), _ error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() }
	for {
		locked, err := tryLock(file)
		if locked {
			return unlock, nil
		}
		err = cmp.Or(err, context.Cause(ctx))
		if err != nil {
			unlock()
			return nil, err
		}
		time.Sleep(lockPoll)
	}
}

// OutlastTerminal keeps this process alive once its terminal or its log's pipe has gone.
// The signals are caught, and not ignored, since every child would inherit that.
func OutlastTerminal() { signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE) }
