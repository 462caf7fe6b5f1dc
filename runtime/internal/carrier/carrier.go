// Package carrier is what a daemon and its workers have in common: the join string, the greeting,
// and streams of bytes over one NATS connection. It knows nothing of what the streams are for.
//
// A connection is never resumed. When it fails, all its streams break, and the worker makes another.
package carrier

import (
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Protocol names the frames of this package, and the jobs and openings that its streams carry. Any change to those needs a new one.
const Protocol = 1

// Beat is how often a worker pings its daemon, and each looks whether it has heard from the other.
const Beat = time.Second

// Subjects returns the only two that a worker's connection may use. The server has given that its id.
func Subjects(worker string, connection uint64) (up, down string) {
	return fmt.Sprintf("up.%s.%d", worker, connection), fmt.Sprintf("down.%s.%d", worker, connection)
}

// Hello is a worker's first message, and Welcome the reply. They are JSON, and no version may change what a refusal needs.
type Hello struct {
	Protocol int `json:"protocol"`
	Link     int `json:"link"`
	// Installation tells one data directory from another that has the same join string.
	Installation string `json:"installation"`
	// Process tells a worker that dials again from a copy of its machine.
	Process string `json:"process"`
	Offer
}

// Offer is what a worker has.
type Offer struct {
	Version   string            `json:"version"`
	Labels    []string          `json:"labels"`
	Providers []record.Provider `json:"providers"`
	Slots     int               `json:"slots"`
	MaxMode   record.Mode       `json:"max_mode"`
}

// Welcome answers a Hello.
type Welcome struct {
	Refusal string `json:"refusal,omitempty"`
	// ForNow says that the same worker may be admitted later.
	ForNow bool `json:"for_now,omitempty"`
	// Chores names all that the daemon has under way. The worker can clear up after any other.
	Chores []string `json:"chores,omitempty"`
}
