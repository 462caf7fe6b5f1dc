package runtime

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// operations is what the daemon has been asked to do about its own end.
type operations struct {
	mu         sync.Mutex
	stopping   bool
	draining   bool
	drainUntil time.Time
	drainTimer *time.Timer
	successor  *successor // once a restart has begun
}

func (o *operations) isRestarting() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.successor != nil
}

func (o *operations) clearDrainTimer() {
	if o.drainTimer != nil {
		o.drainTimer.Stop()
	}
	o.drainUntil = time.Time{}
}

// operator implements httpapi.Operator.
type operator struct{ *Daemon }

func (o operator) Shutdown() {
	o.operations.mu.Lock()
	defer o.operations.mu.Unlock()
	o.operations.stopping = true
	o.operations.clearDrainTimer()
	o.tree.Shutdown()
}

func (o operator) Drain(timeout time.Duration) error {
	ops := &o.operations
	ops.mu.Lock()
	defer ops.mu.Unlock()
	if ops.successor != nil {
		return errRestarting
	}
	ops.draining = true
	if timeout > 0 {
		ops.clearDrainTimer()
		ops.drainUntil = time.Now().Add(timeout).UTC()
		ops.drainTimer = time.AfterFunc(timeout, func() {
			o.config.Logger.Info("the drain has run out of time")
			o.Shutdown()
		})
	}
	o.tree.Drain()
	return nil
}

func (o operator) CancelDrain() error {
	inTime, ops := make(chan bool, 1), &o.operations
	ops.mu.Lock()
	ops.draining = false
	ops.clearDrainTimer()
	o.tree.CancelDrain(func(was bool) { inTime <- was })
	ops.mu.Unlock()
	select {
	case was := <-inTime:
		if !was {
			return record.Unavailable.Errorf("it is too late: the daemon is shutting down")
		}
		return nil
	case <-o.treeStopped:
		return desk.ErrStopped
	}
}

func (o operator) Status() (record.Daemon, error) {
	live, err := o.store.Live()
	storage := o.upkeep.Storage()
	o.operations.mu.Lock()
	defer o.operations.mu.Unlock()
	return record.Daemon{
		Version: Version(), URL: o.url, PID: os.Getpid(), StartedAt: o.began.UTC(), DetachGrace: o.config.Limits.detachGrace().Seconds(),
		Draining: o.operations.draining, DrainUntil: o.operations.drainUntil, Live: countLive(live), Store: storage,
	}, err
}

func (o operator) Collect(ctx context.Context) (record.Collected, error) {
	return o.upkeep.Collect(ctx)
}

func countLive(live record.State) (counts record.Counts) {
	for r := range live.All() {
		switch r := r.(type) {
		case record.Session:
			counts.Sessions++
			counts.Detached += oneIf(r.Detached)
		case record.Run:
			counts.Running += oneIf(r.Status == record.Running)
			counts.Queued += oneIf(r.Status == record.Queued)
		case record.Task:
			counts.Tasks += oneIf(!r.IsClosed())
		case record.Request:
			counts.Requests += oneIf(!r.IsClosed())
		}
	}
	return counts
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
