package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// jobTimeout leaves time for a large repository to cross a slow link.
const jobTimeout = time.Hour

// Machine returns a worker as one. While it is away, each job fails with a machine.AwayError.
func (h *Hub) Machine(worker string) machine.Machine { return remote{h, worker} }

type remote struct {
	*Hub
	worker string
}

func (r remote) Do(ctx context.Context, kind machine.Kind, job any, with machine.With) (any, error) {
	mux := r.muxOf(r.worker)
	if mux == nil {
		_, _, err := r.Find(r.worker)
		return nil, machine.AwayError{Worker: r.worker, IsRemoved: err != nil}
	}
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	stream := mux.Open()
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	result, err := machine.Call(stream, kind, job, with)
	switch {
	case errors.Is(err, machine.ErrCut) && mux.Err() != nil:
		err = machine.AwayError{Worker: r.worker}
	case errors.Is(err, machine.ErrCut):
		err = record.Unavailable.Errorf("worker %s has not answered", r.worker)
	case errors.Is(err, linkio.ErrForeign):
		r.Observer.WorkerMisbehaved(r.worker)
		err = fmt.Errorf("the reply of worker %s cannot be used: %w", r.worker, err)
	}
	return result, err
}

// exchange returns once the worker has closed a stream that begins so, and so has had all that was sent before.
func (h *Hub) exchange(ctx context.Context, worker string, opening machine.Opening) {
	mux := h.muxOf(worker)
	if mux == nil {
		return
	}
	stream := mux.Open()
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	if linkio.WriteOne(stream, opening) == nil {
		_, _ = io.CopyN(io.Discard, stream, 1)
	}
}
