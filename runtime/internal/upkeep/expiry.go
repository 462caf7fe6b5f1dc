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
	// expiryPage is how many of them it holds at once.
	expiryPage = 100
)

// expire deletes the threads that have been archived for longer than their retention, and returns how many.
func (k *Keeper) expire(ctx context.Context, now time.Time) (deleted int, _ error) {
	retention := k.config.Retention
	if retention == 0 {
		return 0, nil
	}
	k.nextExpiry = now.Add(min(retention/10, maxExpiryDelay))
	since := now.Add(-retention)
	hasExpired := func(t record.Thread) bool { return t.Parent == "" && t.Archived && !t.ArchivedAt.After(since) }
	for r := (persistence.Range{Limit: expiryPage}); ; {
		page, err := k.config.Store.Threads(hasExpired, r)
		for _, thread := range page.Items {
			if ctx.Err() == nil && k.delete(thread, since) {
				deleted++
			}
		}
		if err := cmp.Or(err, ctx.Err()); err != nil || page.Next == "" {
			return deleted, err
		}
		r.After, _ = persistence.ParseCursor(page.Next) // it is the store's own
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
