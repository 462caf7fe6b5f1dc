package upkeep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

const (
	// maxExpiryDelay is the longest between two looks for threads that have expired. A look reads every thread.
	maxExpiryDelay = time.Hour
	// expiryPage is how many it deletes in one round, so that they hold up no compaction for long.
	expiryPage = 20
)

// expire deletes the next of the threads that have been archived for longer than their retention, and returns how many. More may be left.
func (k *Keeper) expire(ctx context.Context, now time.Time) (deleted int, _ error) {
	retention := k.config.Retention
	if retention == 0 {
		return 0, nil
	}
	since := now.Add(-retention)
	hasExpired := func(t record.Thread) bool { return t.Parent == "" && t.Archived && !t.ArchivedAt.After(since) }
	page, err := k.config.Store.Threads(hasExpired, persistence.Range{After: k.expiredUpTo, Limit: expiryPage})
	for _, thread := range page.Items {
		if ctx.Err() == nil && k.delete(thread, since) {
			deleted++
		}
	}
	k.expiredUpTo, _ = persistence.ParseCursor(page.Next) // it is the store's own
	if k.expiredUpTo == 0 {
		k.nextExpiry = now.Add(min(retention/10, maxExpiryDelay))
	}
	return deleted, cmp.Or(err, ctx.Err())
}

func (k *Keeper) expireAll(ctx context.Context, now time.Time) (all int, _ error) {
	for k.expiredUpTo = 0; ; {
		deleted, err := k.expire(ctx, now)
		all += deleted
		if err != nil || k.expiredUpTo == 0 {
			return all, err
		}
	}
}

// delete lets no one thread hold up the rest.
func (k *Keeper) delete(thread record.Thread, unusedSince time.Time) (deleted bool) {
	err := k.config.Delete(thread, unusedSince)
	switch {
	case err == nil:
		k.config.Logger.Info("an archived thread is deleted, since it is past history_retention", "thread", thread.ID)
	case !errors.Is(err, record.ThreadBusy) && !errors.Is(err, record.NotFound):
		k.config.Logger.Warn("an archived thread is past history_retention, and cannot be deleted yet", "thread", thread.ID, "error", err)
	}
	return err == nil
}
