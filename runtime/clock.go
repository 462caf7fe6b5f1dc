package runtime

import (
	"time"
)

type systemClock struct{ began time.Time }

func (systemClock) Now() time.Time { return time.Now() }

// Awake goes by the monotonic clock, as timers do. On Linux and macOS, that stops while the machine sleeps.
func (c systemClock) Awake() time.Duration { return time.Since(c.began) }

func (systemClock) AfterFunc(d time.Duration, f func()) (cancel func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}
