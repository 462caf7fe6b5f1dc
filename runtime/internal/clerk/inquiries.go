package clerk

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// This file asks providers what they have, apart from any thread.

// Conversations lists those that a provider has for a directory, or for "", those of every tested one that is installed.
// Any other would have to be started, only to find that most cannot say.
func (c *Clerk) Conversations(ctx context.Context, worker, name, cwd string) (record.Conversations, error) {
	all := record.Conversations{Items: []record.Conversation{}, Errors: map[string]string{}}
	worker = fleet.MachineNamed(worker)
	installed, err := c.Fleet.Providers(worker)
	if err == nil {
		cwd, err = c.Fleet.FindDirectory(worker, cwd)
	}
	if err != nil {
		return all, err
	}
	conversationsOf := func(provider string) ([]record.Conversation, error) {
		return machine.Run(ctx, c.Fleet.Machine(worker), machine.Conversations{Provider: provider, Cwd: cwd}, machine.With{})
	}
	if name != "" {
		all.Items, err = conversationsOf(name)
		return all, errors.Join(err, c.findThreads(worker, all.Items))
	}
	var asking sync.WaitGroup
	var mu sync.Mutex
	for _, p := range installed {
		if !p.Available || !p.AsksVerified || p.Name == providers.Demo || !p.Has(record.FeatureImport) {
			continue
		}
		asking.Go(func() {
			its, err := conversationsOf(p.Name)
			mu.Lock()
			defer mu.Unlock()
			all.Items = append(all.Items, its...)
			if err != nil {
				all.Errors[p.Name] = err.Error()
			}
		})
	}
	asking.Wait()
	slices.SortFunc(all.Items, machine.NewestFirst)
	return all, c.findThreads(worker, all.Items)
}

func (c *Clerk) findThreads(worker string, conversations []record.Conversation) error {
	if len(conversations) == 0 {
		return nil
	}
	type key struct{ provider, conversation string }
	listed := map[key]*record.Conversation{}
	for i, one := range conversations {
		listed[key{one.Provider, one.ID}] = &conversations[i]
	}
	hasOne := func(t record.Thread) bool {
		return t.Worker == worker && listed[key{t.Provider, t.Conversation}] != nil
	}
	threads, err := c.Store.Threads(hasOne, persistence.Range{})
	for _, t := range threads.Items {
		listed[key{t.Provider, t.Conversation}].Thread = t.ID
	}
	return err
}
