//go:build linux || darwin

package contact

import (
	"time"

	"golang.org/x/sys/unix"
)

// Now is the time since the machine started.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(sinceBoot, &now) // it fails only for a clock that the system lacks
	return time.Duration(now.Nano())
}
