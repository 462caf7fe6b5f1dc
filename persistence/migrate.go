package persistence

import (
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence/internal/kv"
)

// migrate brings a store to this format, in one transaction.
func (s *Store) migrate() error {
	version, err := read(s, buckets.format)
	if err != nil || version == FormatVersion {
		return err
	}
	size := s.db.Space().Size
	return s.db.Update(func(tx *kv.Tx) error { return buckets{tx}.fromFormat1(size, s.epoch) })
}

// fromFormat1 adds what that lacks. Its records read as rows. A session that it left open has no notes, and so is not adopted.
func (b buckets) fromFormat1(fileSize int64, epoch string) error {
	// Its backups bear no mark. But one ends at its last page, and bbolt keeps room past that in a file that it writes.
	if fileSize == b.tx.Extent() {
		if err := b.markRestored(); err != nil {
			return err
		}
	}
	return errors.Join(
		b.holdQueuesCutByShutdown(epoch),
		b.sumUpThreads(),
		b.indexPendingRequests(),
		b.indexTaskKeys(),
		b.countDeletion(), // it never compacted, so it may have the text of any number
		putJSON(b.meta(), versionKey, FormatVersion),
	)
}

func (b buckets) indexPendingRequests() error {
	for key, err := range indexed(b.live(), "", everything, Range{}) {
		if err == nil && kindIn(key) == record.KindRequest {
			err = put(b.current(), indexKey(key), key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b buckets) indexTaskKeys() error {
	for key := range scan(b.records(), nil, Range{}) {
		if kindIn(key) != record.KindTask {
			continue
		}
		task, err := b.preview(key)
		if err == nil {
			err = b.indexTaskKey(task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdQueuesCutByShutdown does what the daemon that last had the store could not, since format 1 has no held runs.
func (b buckets) holdQueuesCutByShutdown(epoch string) error {
	var live record.State
	if err := b.collect(&live, b.liveIn(everything, record.KindRun, Range{})); err != nil {
		return err
	}
	cut := map[string]record.Run{} // by thread, the last that started
	for _, run := range live.Runs {
		thread, err := b.thread(run.Thread)
		if _, known := cut[run.Thread]; !known && err == nil {
			cut[run.Thread], err = b.lastStarted(run.Thread)
		}
		if err != nil {
			return err
		}
		if run.Status != record.Queued || run.Task != "" || cut[run.Thread].Cause != record.CauseDaemonShutdown {
			continue
		}
		run.HeldBy = record.CauseDaemonShutdown
		commit := &journal.Commit{Family: thread.FamilyID(), At: cut[run.Thread].ClosedAt}
		commit.Add(run)
		if err := b.apply(commit, epoch); err != nil {
			return err
		}
	}
	return nil
}

// lastStarted goes by the times, since a wake starts ahead of older prompts.
func (b buckets) lastStarted(thread string) (last record.Run, _ error) {
	for key := range scan(b.records(), kindPrefix(thread, record.KindRun), Range{}) {
		found, err := b.preview(key)
		if err != nil {
			return last, err
		}
		if run := found.(record.Run); run.StartedAt.After(last.StartedAt) {
			last = run
		}
	}
	return last, nil
}

// sumUpThreads gives each thread what its runs come to, and a time of archiving. A run's tokens count for when it began.
func (b buckets) sumUpThreads() error {
	var all record.State
	if err := b.collect(&all, indexed(b.order(), record.KindThread, everything, Range{})); err != nil {
		return err
	}
	beneath := map[string]record.Usage{}
	for _, t := range slices.Backward(all.Threads) { // each is newer than its parent
		if err := b.sumUpRuns(&t); err != nil {
			return err
		}
		if t.Archived {
			t.ArchivedAt = time.Now().UTC().Truncate(time.Microsecond) // no earlier time is safe to expire it by
		}
		t.DelegatedUsage = beneath[t.ID]
		beneath[t.Parent] = beneath[t.Parent].Plus(t.TotalUsage())
		if _, err := b.putRecord(t.FamilyID(), t); err != nil {
			return err
		}
	}
	return nil
}

func (b buckets) sumUpRuns(t *record.Thread) error {
	for key := range scan(b.records(), kindPrefix(t.ID, record.KindRun), Range{}) {
		found, err := b.preview(key)
		if err != nil {
			return err
		}
		run := found.(record.Run)
		if run.Status != record.Cancelled && run.ClosedAt.After(t.LastRun.ClosedAt) {
			t.LastRun = record.LastRun{ID: run.ID, Status: run.Status, Cause: run.Cause, ClosedAt: run.ClosedAt}
		}
		if run.Usage == (record.Usage{}) {
			continue
		}
		t.Usage = t.Usage.Plus(run.Usage)
		spent := journal.Spent{Thread: t.ID, Provider: t.Provider, Usage: run.Usage}
		if err := b.addSpent(Spending{Spent: spent, Family: t.FamilyID(), From: run.StartedAt}); err != nil {
			return err
		}
	}
	return nil
}
