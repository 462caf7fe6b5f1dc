package contact

import "time"

var began = time.Now()

// Now is the time since the process started, which has the shims too.
func Now() time.Duration { return time.Since(began) }
