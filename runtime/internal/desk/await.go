package desk

import (
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Await calls look after each commit, until it is done or fails, and a last time when the wait is over.
func (d *Desk) Await(ctx context.Context, look func() (done bool, _ error)) error {
	for last := ctx.Err() != nil; ; {
		changed := d.Store.Changed()
		if done, err := look(); done || last || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			last = true
		case <-d.Stopped:
			last = true
		}
	}
}

// AwaitClosed returns a record as soon as it is closed, or as it is when ctx ends.
func AwaitClosed[R record.Record](ctx context.Context, d *Desk, kind record.Kind, id string) (R, error) {
	// Only its header is read after each commit, since its text may be long. Whatever fails here fails below too.
	_ = d.Await(ctx, func() (done bool, _ error) {
		head, err := d.Store.Head(kind.ID(id))
		return head.IsClosed(), err
	})
	return Find[R](d, kind, id)
}
