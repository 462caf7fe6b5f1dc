package runtime

import (
	"context"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/chores"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
	"github.com/reeve-runtime/reeve/runtime/internal/upkeep"
)

// startUpkeep has the store kept small for as long as the tree lasts.
func (d *Daemon) startUpkeep(runner *chores.Runner, observer *metrics.Metrics) {
	d.upkeep = upkeep.New(upkeep.Config{
		Store: d.store, Retention: d.config.Limits.HistoryRetention, Compacted: observer.Compacted, Logger: d.config.Logger,
		Disk: func() (size, free int64, _ error) { return disk.Space(d.dir().Store()) },
		Delete: func(thread record.Thread, unusedSince time.Time) error {
			_, err := runner.DeleteThread(thread, command.DeleteThread{UnusedSince: unusedSince}, command.Caller{Daemon: true})
			return err
		},
	})
	observer.ShowStorage(d.upkeep.Storage)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { d.upkeep.Run(ctx) })
	d.onClose(func() error {
		stop()
		running.Wait()
		return nil
	})
}
