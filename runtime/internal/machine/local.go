package machine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/keylock"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/trial"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// Config is what a machine has, by its own configuration.
type Config struct {
	Dir      datadir.Dir
	Catalog  *providers.Catalog
	Shims    *shims.Shims
	Projects []Project
	Version  string

	MaxLine  int
	Sessions process.Limits
	Trials   trial.Limits

	// Offer is set on a worker alone.
	Offer func() carrier.Offer
}

// Local is the machine that this process is on. It is safe for concurrent use.
type Local struct {
	Config
	trials chan struct{}
	// A job that its daemon has lost touch with may still be running when the next of its chore comes.
	chores keylock.Locks[string]
}

// New starts nothing.
func New(config Config) *Local { return &Local{Config: config, trials: make(chan struct{}, maxTrials)} }

// Close returns once no provider is running for an inquiry, and lets no more begin.
func (l *Local) Close() error {
	for range maxTrials {
		l.trials <- struct{}{}
	}
	return nil
}

// Do implements Machine.
func (l *Local) Do(ctx context.Context, kind Kind, job any, with With) (any, error) {
	w := &work{Local: l, With: with, ctx: ctx}
	if with.Chore != "" {
		defer l.chores.Lock(with.Chore)()
		w.chore = worklog.Chore(filepath.Join(l.Dir.Chores(), filepath.Base(with.Chore)))
		if err := os.MkdirAll(string(w.chore), 0o700); err != nil {
			return nil, err
		}
	}
	return kind.do(job, w)
}

// EndChore removes the chore's folder from a worker.
type EndChore struct{}

func (EndChore) do(w *work) (None, error) { return None{}, w.chore.End() }

// EndChoresBut clears up after those whose end a worker has missed.
func (l *Local) EndChoresBut(underWay []string) {
	for _, chore := range worklog.Left(l.Dir.Chores()) {
		if !slices.Contains(underWay, chore.Name()) {
			go Run(context.Background(), l, EndChore{}, With{Chore: chore.Name()}) //nolint:errcheck // the next greeting tries again
		}
	}
}
