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
