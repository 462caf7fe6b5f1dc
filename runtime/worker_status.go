package runtime

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/contact"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
)

// This file looks at this machine as a worker, from outside that process.

// reachTimeout is how long ReachDaemon waits.
const reachTimeout = 3 * time.Second

// WorkerStatus is how this machine stands as another's worker. It has no secret.
type WorkerStatus struct {
	Name    string `json:"name"`
	Daemon  string `json:"daemon"` // the address that it dials
	Running bool   `json:"running"`
	// Connected is whether the daemon has answered it in the last few seconds.
	Connected bool     `json:"connected"`
	Sessions  []string `json:"sessions"`
}

func keptJoin(dataDir string) (carrier.Join, error) {
	kept, err := RememberJoin(dataDir, "")
	if err != nil {
		return carrier.Join{}, err
	}
	return carrier.ParseJoin(kept)
}

// StatusOfWorker returns ErrNoJoin if a data directory has never been a worker's.
func StatusOfWorker(dataDir string) (WorkerStatus, error) {
	join, err := keptJoin(dataDir)
	if err != nil {
		return WorkerStatus{}, err
	}
	dir := datadir.Dir(dataDir).Worker()
	lock := flock.New(dir.WorkerLock())
	isFree, err := lock.TryRLock()
	_ = lock.Close() // at once, since a worker may be starting
	return WorkerStatus{
		Name: join.Name, Daemon: join.Address, Running: !isFree, Connected: !isFree && contact.Age(dir).Abs() < link.Silence,
		Sessions: append([]string{}, WorkersAgents(dataDir)...),
	}, err
}

// ReachDaemon finds out whether a worker's daemon is at its address, with its key. It does not log in, which could upset a worker that runs.
func ReachDaemon(ctx context.Context, dataDir string) error {
	join, err := keptJoin(dataDir)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	conn, err := (&tls.Dialer{Config: join.TLS()}).DialContext(ctx, "tcp", join.Address)
	if err != nil {
		return err
	}
	_ = conn.Close() // the handshake has said all
	return nil
}

// Check refuses what RunWorker would.
func (w Worker) Check() error {
	if err := hub.CheckOffer(carrier.Offer{Version: Version(), Labels: w.Labels, Slots: 1, MaxMode: w.MaxMode}); err != nil {
		return fmt.Errorf("in [worker], %w", err)
	}
	return nil
}
