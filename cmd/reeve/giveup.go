package main

import (
	"context"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what run and send stop when they are interrupted, time out, or may not wait for an answer.

// stopOwnWork stops what this command's prompt has led to, and returns the ids that it stopped.
func (a *attendant) stopOwnWork(ctx context.Context) ([]string, error) {
	if a.run == "" {
		return nil, nil
	}
	own, err := a.daemon.Get(ctx, a.run)
	if err != nil {
		return nil, err
	}
	state, err := a.daemon.Tree(ctx, a.thread)
	if err != nil {
		return nil, err
	}
	ids := workOf(own.(record.Run), state)
	for _, id := range ids {
		if _, err := a.daemon.Stop(ctx, id); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// workOf returns what to stop in order to end a prompt's work, and spare that of every other.
// With no other, that is the whole thread, so that its processes end too.
func workOf(own record.Run, state record.State) (ids []string) {
	if own.StartedAt.IsZero() {
		return []string{own.ID}
	}
	var until time.Time // when a later prompt took over
	shared := false
	for _, run := range state.Runs {
		if run.Thread == own.Thread && run.Origin == record.OriginUser && run.ID != own.ID {
			shared = shared || run.Live()
			if until.IsZero() && run.StartedAt.After(own.StartedAt) {
				until = run.StartedAt
			}
		}
	}
	// Tasks come first: the end of a run would let their results wake the thread.
	for r := range (&record.State{Runs: state.Runs, Tasks: state.Tasks}).All() {
		h := r.Head()
		run, _ := r.(record.Run)
		followed := run.Origin != record.OriginUser && !h.CreatedAt.Before(own.StartedAt) && (until.IsZero() || h.CreatedAt.Before(until))
		switch {
		case h.Thread != own.Thread || !r.Live():
		case h.ID == own.ID || followed:
			ids = slices.Insert(ids, 0, h.ID)
		default:
			shared = true
		}
	}
	if !shared {
		return []string{own.Thread}
	}
	return ids
}
