package notify

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// waiting is what has yet to be sent. It is kept in a file, for the next daemon.
type waiting struct {
	Queues map[string][]occasion `json:"queues"` // by the key of a target; the first is being sent
	// Latest is when the latest request to have been queued was made.
	Latest time.Time `json:"latest"`
}

// occasion is something that may still be worth a notification when it is due.
type occasion struct {
	Event string    `json:"event"`
	ID    string    `json:"id"`
	At    time.Time `json:"at"`
}

// key outlasts a change of the targets' order, and gives no secret URL away.
func (t Target) key() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", t.Command, t.URL, t.On, t.After)))
}

// load takes a file that cannot be read for none. At worst, a pending request is then told of again.
func (n *notifier) load() {
	var saved waiting
	if encoded, err := os.ReadFile(n.Dir.Path(datadir.Notifications)); err == nil {
		_ = json.Unmarshal(encoded, &saved)
	}
	n.waiting = waiting{Queues: map[string][]occasion{}, Latest: saved.Latest}
	for _, target := range n.Targets {
		n.Queues[target.key()] = saved.Queues[target.key()]
		for _, o := range n.Queues[target.key()] {
			if o.Event == ThreadIdle && o.At.After(n.idledAt[o.ID]) {
				n.idledAt[o.ID] = o.At
			}
		}
	}
}

func (n *notifier) save() {
	encoded, err := json.Marshal(n.waiting)
	if err == nil {
		err = n.Dir.SaveWithoutSync(datadir.Notifications, encoded)
	}
	if err != nil {
		n.Logger.Warn("the notifications that wait would not outlast a restart", "error", err)
	}
}

// withoutRepeats keeps two senders from sharing a queue.
func withoutRepeats(targets []Target) (distinct []Target) {
	for _, target := range targets {
		if !slices.ContainsFunc(distinct, func(other Target) bool { return other.key() == target.key() }) {
			distinct = append(distinct, target)
		}
	}
	return distinct
}
