package clerk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/trial"
)

// This file asks providers what they have, apart from any thread.

const (
	// maxTrials is how many providers may be running for that at once. Any more wait.
	maxTrials = 2
	// maxConversations is how many of one provider's newest are listed.
	maxConversations = 1000
)

type trials struct {
	once  sync.Once
	slots chan struct{}
}

func (t *trials) running() chan struct{} {
	t.once.Do(func() { t.slots = make(chan struct{}, maxTrials) })
	return t.slots
}

// AwaitTrials returns once no provider is running for an inquiry, and lets no more begin.
func (c *Clerk) AwaitTrials() error {
	for range maxTrials {
		c.trials.running() <- struct{}{}
	}
	return nil
}

func (c *Clerk) inquire(ctx context.Context, p providers.Provider, purpose providers.Purpose, cwd string) (provider.Listed, error) {
	select {
	case c.trials.running() <- struct{}{}:
		defer func() { <-c.trials.running() }()
	case <-ctx.Done():
		return provider.Listed{}, ErrStopped
	}
	listed, err := trial.List(ctx, p, c.TrialLimits, purpose, cwd)
	if err == nil && listed.Error != "" {
		err = record.Unsupported.Errorf("%s did not list its %s: %s", p.Name, purpose, listed.Error)
	}
	return listed, err
}

// Models starts a provider to ask for them.
func (c *Clerk) Models(ctx context.Context, name string) ([]record.Model, error) {
	p, err := c.Catalog.Find(name)
	if err := cmp.Or(err, p.Require(record.FeatureModels)); err != nil {
		return nil, err
	}
	listed, err := c.inquire(ctx, p, providers.ForModels, "")
	return listed.Models, err
}

// Conversations lists those that a provider has for a directory, or for "", those of every tested one that is installed.
// Any other would have to be started, only to find that most cannot say.
func (c *Clerk) Conversations(ctx context.Context, name, cwd string) (record.Conversations, error) {
	all := record.Conversations{Items: []record.Conversation{}, Errors: map[string]string{}}
	cwd, err := findDirectory(cwd)
	if err != nil {
		return all, err
	}
	if name != "" {
		all.Items, err = c.conversationsOf(ctx, name, cwd)
		return all, errors.Join(err, c.findThreads(all.Items))
	}
	var asking sync.WaitGroup
	var mu sync.Mutex
	for _, p := range c.Catalog.List() {
		if !p.Available || !p.AsksVerified || p.Name == providers.Demo || !p.Has(record.FeatureImport) {
			continue
		}
		asking.Go(func() {
			its, err := c.conversationsOf(ctx, p.Name, cwd)
			mu.Lock()
			defer mu.Unlock()
			all.Items = append(all.Items, its...)
			if err != nil {
				all.Errors[p.Name] = err.Error()
			}
		})
	}
	asking.Wait()
	slices.SortFunc(all.Items, newestFirst)
	return all, c.findThreads(all.Items)
}

func newestFirst(a, b record.Conversation) int {
	return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID))
}

func (c *Clerk) conversationsOf(ctx context.Context, name, cwd string) ([]record.Conversation, error) {
	p, err := c.Catalog.Find(name)
	if err := cmp.Or(err, p.Require(record.FeatureImport)); err != nil {
		return nil, err
	}
	found, isListed, err := p.StoredConversations(cwd)
	if !isListed {
		var listed provider.Listed
		listed, err = c.inquire(ctx, p, providers.ForConversations, cwd)
		found = listed.Conversations
	}
	slices.SortFunc(found, newestFirst)
	conversations := []record.Conversation{}
	for _, one := range found[:min(len(found), maxConversations)] {
		conversations = append(conversations, record.Conversation{Provider: p.Name, ID: one.ID, Title: record.TitleFrom(one.Title), UpdatedAt: one.UpdatedAt.UTC()})
	}
	return conversations, err
}

func (c *Clerk) findThreads(conversations []record.Conversation) error {
	type key struct{ provider, conversation string }
	listed := map[key]*record.Conversation{}
	for i, one := range conversations {
		listed[key{one.Provider, one.ID}] = &conversations[i]
	}
	threads, err := c.Store.Threads(func(t record.Thread) bool { return listed[key{t.Provider, t.Conversation}] != nil }, persistence.Range{})
	for _, t := range threads.Items {
		listed[key{t.Provider, t.Conversation}].Thread = t.ID
	}
	return err
}
