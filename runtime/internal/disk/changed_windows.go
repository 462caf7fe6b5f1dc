package disk

import "time"

// ChangedSince cannot tell here, where a file that is moved keeps its times.
func ChangedSince(string, time.Time) bool { return true }
