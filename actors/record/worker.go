package record

import (
	"regexp"
	"sync"
	"time"
)

// Worker is another machine on which a daemon runs agents. It is not in the store.
type Worker struct {
	Name      string    `json:"name"`
	Status    Status    `json:"status" enum:"ready,away,draining"`
	Draining  bool      `json:"draining,omitempty" doc:"It is given no new work. This shows while it is away too."`
	Since     time.Time `json:"since,omitzero" required:"false" doc:"When it last came or went. Absent if it has yet to join."`
	Version   string    `json:"version,omitempty" doc:"This and the next four are as it last gave them."`
	Labels    []string  `json:"labels"`
	Providers []string  `json:"providers" doc:"Those that are installed there."`
	Slots     int       `json:"slots" doc:"How many sessions it may have at once."`
	MaxMode   Mode      `json:"max_mode,omitempty" doc:"The widest mode that it accepts."`
	Sessions  int       `json:"sessions" doc:"How many it has."`
	Refused   string    `json:"refused,omitempty" doc:"Why its last attempt to join was refused."`
	Join      string    `json:"join,omitempty" doc:"What 'reeve worker run' needs. It is given only as the worker is added."`
}

// AddWorker makes a credential for a new one.
type AddWorker struct {
	Name string `json:"name"`
}

// UpdateWorker begins a drain, or calls one off.
type UpdateWorker struct {
	Draining bool `json:"draining"`
}

// These stand where a worker's name does.
const (
	AutoWorker  = "auto"  // the least loaded that will do
	LocalWorker = "local" // the daemon's own machine
)

// Placement says where a new thread is to run. It stays there.
type Placement struct {
	Worker string   `json:"worker,omitempty" doc:"A worker's name, auto for the least loaded, or local. The default is where its parent or original is, and otherwise local."`
	Labels []string `json:"labels,omitempty" doc:"What the worker must have. They imply auto."`
}

var workerName = sync.OnceValue(func() *regexp.Regexp { // or every shim would pay for it
	return regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)
})

// CheckWorkerName refuses what cannot be one.
func CheckWorkerName(name string) error {
	switch {
	case name == AutoWorker || name == LocalWorker:
		return Invalid.Errorf("%s cannot be a worker's name, since it has a meaning of its own: choose another", name)
	case !workerName().MatchString(name):
		return Invalid.Errorf("a worker's name is up to 63 small letters, digits, dashes and underscores, and begins with a letter or a digit: %.100q is not", name)
	}
	return nil
}
