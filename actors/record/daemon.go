package record

import "time"

// Daemon describes a running daemon. It is not stored.
type Daemon struct {
	Version     string    `json:"version"`
	URL         string    `json:"url"`
	PID         int       `json:"pid"`
	StartedAt   time.Time `json:"started_at" doc:"A restart changes this, and neither url nor pid."`
	DetachGrace float64   `json:"detach_grace_seconds" doc:"How long agents would work on if it died."`
	Draining    bool      `json:"draining"`
	DrainUntil  time.Time `json:"drain_until,omitzero" required:"false" doc:"When the drain gives up, and ends what is left."`
	Live        Counts    `json:"live"`
	Store       Storage   `json:"store"`
}

// Storage says how much room the store takes, and how much its disk has left.
type Storage struct {
	Bytes     int64 `json:"bytes" doc:"The size of its file."`
	FreeBytes int64 `json:"free_bytes" doc:"How much of that holds nothing. It is used again, or given back by a compaction."`
	Deletions int   `json:"deletions" doc:"How many deletions' text may still be in the file, until the next compaction."`

	DiskBytes     int64 `json:"disk_bytes" doc:"The size of the file system that it is on."`
	DiskFreeBytes int64 `json:"disk_free_bytes" doc:"How much of that the daemon can still write."`
	DiskLow       bool  `json:"disk_low" doc:"The disk is nearly full: less than a tenth of it is free, and less than 5 GiB."`

	HistoryRetention float64 `json:"history_retention_seconds" doc:"How long an archived thread is kept. Zero is for ever."`
	CompactionError  string  `json:"compaction_error,omitempty" doc:"Why the last compaction failed, if it did."`
}

// Collected is what a garbage collection has done.
type Collected struct {
	Expired     int   `json:"expired_threads" doc:"How many archived threads were deleted for being past history_retention."`
	BytesBefore int64 `json:"bytes_before" doc:"The size of the store's file."`
	BytesAfter  int64 `json:"bytes_after"`
}

// Counts says how much is live.
type Counts struct {
	Sessions int `json:"sessions"`
	Detached int `json:"detached" doc:"Those of the sessions that the daemon has yet to catch up with."`
	Running  int `json:"running_runs"`
	Queued   int `json:"queued_runs"`
	Tasks    int `json:"open_tasks"`
	Requests int `json:"pending_requests"`
}
