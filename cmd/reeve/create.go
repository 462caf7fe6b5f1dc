package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/runtime"
)

// This file makes the threads of run: one for each provider, or none at all.

// createForPrompt leaves no thread whose provider would refuse the attachments.
func (c *cli) createForPrompt(ctx context.Context, create record.CreateThread, providers []string, files []record.File) ([]record.Thread, error) {
	if machine := placement.Machine(create.Placement, ""); machine != record.AutoWorker {
		if err := c.checkAttachments(ctx, files, machine, providers...); err != nil {
			return nil, err
		}
		return c.createThreads(ctx, create, providers)
	}
	threads, err := c.createThreads(ctx, create, providers)
	if err != nil {
		return nil, err
	}
	for _, thread := range threads { // whose workers are known only now
		if err := c.checkAttachments(ctx, files, thread.Worker, thread.Provider); err != nil {
			return nil, errors.Join(err, c.discard(threads))
		}
	}
	return threads, nil
}

// createThreads makes one for each provider, or with none for the default.
func (c *cli) createThreads(ctx context.Context, create record.CreateThread, providers []string) ([]record.Thread, error) {
	if len(providers) > 1 {
		return c.createForEach(ctx, create, providers)
	}
	create.Provider = cmp.Or(providers...)
	thread, err := c.daemon.CreateThread(ctx, create)
	return []record.Thread{thread}, err
}

// createForEach makes all the threads, or none.
func (c *cli) createForEach(ctx context.Context, create record.CreateThread, providers []string) (threads []record.Thread, _ error) {
	if err := placement.CheckInstalled(ctx, c.daemon, placement.Machine(create.Placement, ""), providers); err != nil {
		return nil, err
	}
	for _, provider := range providers {
		create.Provider = provider
		// An interrupt does not cut the call short, or the thread could be made and never be discarded.
		thread, err := c.daemon.CreateThread(c.cleanup, create)
		if err == nil {
			threads = append(threads, thread)
			err = cmp.Or(ctx.Err(), checkSameStart(threads[0].Worktree, thread.Worktree))
		}
		if err != nil {
			return nil, errors.Join(err, c.discard(threads))
		}
	}
	return threads, nil
}

func checkSameStart(a, b record.Worktree) error {
	if a.Commit != b.Commit || a.Base != b.Base {
		return errors.New("the repository changed while the worktrees were being made, so they would not start alike: try again")
	}
	return nil
}

// checkAttachments finds what any of the providers, or with none the default, would refuse.
func (c *cli) checkAttachments(ctx context.Context, files []record.File, worker string, providers ...string) error {
	if len(files) == 0 {
		return nil
	}
	if len(providers) == 0 {
		providers = []string{""}
	}
	for _, name := range providers {
		provider, err := placement.Provider(ctx, c.daemon, worker, name)
		if err != nil {
			return err
		}
		if err := runtime.CheckAttachments(files, provider); err != nil {
			return err
		}
	}
	return nil
}

// discard deletes new threads, so that a refusal leaves nothing behind.
func (c *cli) discard(threads []record.Thread) (failures error) {
	for _, thread := range threads {
		left, err := c.daemon.DeleteThreadAndReport(c.cleanup, thread.ID)
		failures = errors.Join(failures, err)
		if err == nil {
			c.summary.Forget(thread.ID)
		}
		showKept(c.err, left)
	}
	return failures
}
