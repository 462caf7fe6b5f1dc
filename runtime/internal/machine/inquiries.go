package machine

import (
	"cmp"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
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

func (w *work) inquire(p providers.Provider, purpose providers.Purpose, cwd string) (provider.Listed, error) {
	select {
	case w.trials <- struct{}{}:
		defer func() { <-w.trials }()
	case <-w.ctx.Done():
		return provider.Listed{}, record.Unavailable.Errorf("the daemon has stopped")
	}
	listed, err := trial.List(w.ctx, p, w.Trials, purpose, cwd)
	if err == nil && listed.Error != "" {
		err = record.Unsupported.Errorf("%s did not list its %s: %s", p.Name, purpose, listed.Error)
	}
	return listed, err
}

// Models starts a provider to ask for them.
type Models struct{ Provider string }

func (m Models) do(w *work) ([]record.Model, error) {
	p, err := w.Catalog.Find(m.Provider)
	if err := cmp.Or(err, p.Require(record.FeatureModels)); err != nil {
		return nil, err
	}
	listed, err := w.inquire(p, providers.ForModels, "")
	return listed.Models, err
}

// Conversations lists those that a provider has for a directory, newest first.
type Conversations struct{ Provider, Cwd string }

func (c Conversations) do(w *work) ([]record.Conversation, error) {
	p, err := w.Catalog.Find(c.Provider)
	if err := cmp.Or(err, p.Require(record.FeatureImport)); err != nil {
		return nil, err
	}
	found, isListed, err := p.StoredConversations(c.Cwd)
	if !isListed {
		var listed provider.Listed
		listed, err = w.inquire(p, providers.ForConversations, c.Cwd)
		found = listed.Conversations
	}
	slices.SortFunc(found, NewestFirst)
	conversations := []record.Conversation{}
	for _, one := range found[:min(len(found), maxConversations)] {
		conversations = append(conversations, record.Conversation{Provider: p.Name, ID: one.ID, Title: record.TitleFrom(one.Title), UpdatedAt: one.UpdatedAt.UTC()})
	}
	return conversations, err
}

// NewestFirst is the order of conversations.
func NewestFirst(a, b record.Conversation) int {
	return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID))
}
