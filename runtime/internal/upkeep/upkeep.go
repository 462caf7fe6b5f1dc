// Package upkeep keeps the store small. It decides when to compact it, and which threads have outlasted their retention.
//
// It knows neither how a compaction is done nor what deleting a thread takes.
package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

const (
	// lookEvery is how often it sees what is due. A burst of deletions within it shares one compaction.
	lookEvery = 2 * time.Second
	// A compaction is worth its cost once this much of the file is free, and at least a third of it.
	minFree = 32 << 20
	// A compaction writes the whole store. So the next that nobody asks for waits a second for each of these bytes, which bounds the disk's wear at 15 GB a day.
	bytesPerSecond = 10 << 20 / 60
	// retryAfter is the least wait after one that has failed.
	retryAfter = time.Minute
	// sparedBytes is what a compaction must leave of the disk, for the commits that go on meanwhile.
	sparedBytes = 32 << 20
	// A disk is low with under a tenth free, unless that is more than ampleDisk. The alert ReeveDiskLow has the same figures.
	ampleDisk = 5 << 30
)

// Config is what a Keeper works with.
type Config struct {
	Store *persistence.Store
	// Disk returns the size of the store's file system, and how much of it is free.
	Disk func() (size, free int64, _ error)
	// Retention is how long an archived thread is kept, or zero for ever.
	Retention time.Duration
	// Delete removes a family, unless it has been in use since a time. The error is then a record.ThreadBusy.
	Delete func(thread record.Thread, unusedSince time.Time) error
	// Compacted is told of each compaction that has been tried.
	Compacted func(error)
	Logger    *slog.Logger
}

// Keeper is safe for concurrent use.
type Keeper struct {
	config Config

	working        sync.Mutex // for each round, whoever has asked for it
	nextCompaction time.Time
	nextExpiry     time.Time
	expiredUpTo    uint64 // where the last round left off among the threads, or zero at their end

	mu      sync.Mutex
	failure string // of the last compaction
}

// New returns one that does nothing until it is run or asked.
func New(config Config) *Keeper { return &Keeper{config: config} }

// Run does whatever becomes due, until the context ends.
func (k *Keeper) Run(ctx context.Context) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			if err := k.config.Store.Failure(); err != nil {
				k.config.Logger.Error("the store has failed, so the daemon will end at its next change", "error", err)
				return
			}
			if err := k.doWhatIsDue(ctx, now); err != nil && ctx.Err() == nil {
				k.config.Logger.Warn("the store's upkeep has failed, and will be tried again", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (k *Keeper) doWhatIsDue(ctx context.Context, now time.Time) (err error) {
	k.working.Lock()
	defer k.working.Unlock()
	if !now.Before(k.nextExpiry) {
		_, err = k.expire(ctx, now)
	}
	// A purge frees pages for the store's own use, even where there is no room for a compaction.
	err = errors.Join(err, k.config.Store.Purge(ctx))
	space := k.config.Store.Space()
	if isWorthwhile := space.Deletions > 0 || space.Free >= max(minFree, space.Size/3); isWorthwhile && !now.Before(k.nextCompaction) {
		err = errors.Join(err, k.compact(ctx, now))
	}
	return err
}

// Collect deletes the threads that have expired and compacts the store, whether or not that is due.
func (k *Keeper) Collect(ctx context.Context) (record.Collected, error) {
	collected := record.Collected{BytesBefore: k.config.Store.Space().Size}
	k.working.Lock()
	defer k.working.Unlock()
	now := time.Now()
	var err error
	collected.Expired, err = k.expireAll(ctx, now)
	// A compaction purges too, but only after the check for room, which must not count what has been deleted.
	if err := cmp.Or(err, k.config.Store.Purge(ctx)); err != nil {
		return collected, err
	}
	if err := k.compact(ctx, now); err != nil {
		return collected, record.Unavailable.Errorf("the store was not compacted, and is as it was: %v", err)
	}
	collected.BytesAfter = k.config.Store.Space().Size
	return collected, nil
}

func (k *Keeper) compact(ctx context.Context, now time.Time) error {
	store := k.config.Store
	before := store.Space()
	err := k.checkRoom(before.Used)
	if err != nil {
		k.nextCompaction = now.Add(retryAfter)
		return k.recordOutcome(err)
	}
	err = store.Compact(ctx)
	if ctx.Err() != nil && err != nil {
		return err // it was called off, and has not failed
	}
	after := store.Space()
	k.nextCompaction = now.Add(time.Duration(after.Used/bytesPerSecond) * time.Second)
	if err != nil {
		k.nextCompaction = k.nextCompaction.Add(retryAfter)
	} else {
		k.config.Logger.Info("the store is compacted", "bytes_before", before.Size, "bytes_after", after.Size)
	}
	return k.recordOutcome(err)
}

// checkRoom keeps a compaction from filling the disk, which would end the daemon.
func (k *Keeper) checkRoom(used int64) error {
	_, free, err := k.config.Disk()
	if needed := used + sparedBytes; err == nil && free < needed {
		return fmt.Errorf("a compaction needs %d MiB of free disk, and there are %d", needed>>20, free>>20)
	}
	return err
}

// recordOutcome keeps the outcome of a compaction, and returns it.
func (k *Keeper) recordOutcome(outcome error) error {
	k.config.Compacted(outcome)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failure = ""
	if outcome != nil {
		k.failure = outcome.Error()
	}
	return outcome
}

// Storage waits for no compaction. A size that cannot be told is zero.
func (k *Keeper) Storage() record.Storage {
	space := k.config.Store.Space()
	size, free, _ := k.config.Disk()
	k.mu.Lock()
	defer k.mu.Unlock()
	return record.Storage{
		Bytes: space.Size, FreeBytes: space.Free, Deletions: space.Deletions,
		DiskBytes: size, DiskFreeBytes: free, DiskLow: free < min(size/10, ampleDisk),
		HistoryRetention: k.config.Retention.Seconds(), CompactionError: k.failure,
	}
}
