package runtime

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// This file is the real world behind the interfaces of package actors.

// idLength gives 70 random bits, so that a clash is unlikely even among a billion records.
const idLength = 14

func newID(kind record.Kind) string { return kind.ID(strings.ToLower(rand.Text()[:idLength])) }

type wallClock struct{}

func (wallClock) Now() time.Time { return time.Now() }

func (wallClock) AfterFunc(d time.Duration, f func()) (cancel func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
}

type launcher struct {
	catalog *providers.Catalog
	dir     datadir.Dir
	store   *persistence.Store
	limits  Limits
	logger  *slog.Logger
	running sync.WaitGroup
	hurried context.Context // ends when no process is to have its kill grace

	toolsURL string
	tokens   mcp.Tokens
}

func newCatalog(config Settings) (*providers.Catalog, error) {
	entries := make(map[string]providers.Entry, len(config.Providers))
	for name, p := range config.Providers {
		entries[name] = providers.Entry(p)
	}
	catalog, err := providers.NewCatalog(entries, config.DefaultProvider, os.Environ(), []string{process.Self, demoArgument})
	if err != nil {
		return nil, fmt.Errorf("in the configuration, %w", err)
	}
	return catalog, nil
}

func newLauncher(hurried context.Context, config Config, dir datadir.Dir) (*launcher, error) {
	catalog, err := newCatalog(config.Settings)
	if err != nil {
		return nil, err
	}
	return &launcher{catalog: catalog, dir: dir, limits: config.Limits, logger: config.Logger, hurried: hurried, tokens: mcp.NewTokens()}, nil
}

func (l *launcher) Tools(session string) provider.Tools {
	return provider.Tools{URL: l.toolsURL, Token: l.tokens.For(session)}
}

func (l *launcher) Survey(name, cwd, conversation string) provider.Findings {
	p, err := l.catalog.Find(name)
	if err != nil {
		return provider.Findings{} // its launch says what is wrong
	}
	found := p.Survey(cwd, conversation)
	if project := &found.Project; len(project.Programs) > 0 {
		project.Decision, err = l.store.Trust(project.Directory, project.Digest)
	}
	if err != nil {
		l.logger.Error("a project's trust cannot be read, so it is asked about again", "error", err)
	}
	return found
}

func (l *launcher) Launch(launch actors.Launch, watcher actors.Watcher) (actors.Process, provider.Codec, error) {
	p, err := l.catalog.Find(launch.Provider)
	if err != nil {
		return nil, nil, err
	}
	prepared, err := p.Prepare(launch.Open, string(l.dir))
	if err != nil {
		return nil, nil, err
	}
	logger := l.logger.With("provider", p.Name, "thread", launch.Thread, "session", launch.Session)
	l.running.Add(1)
	living, gone := context.WithCancel(context.Background())
	context.AfterFunc(living, l.running.Done)
	started, err := process.Start(process.Spec{
		Command: prepared.Command, Env: prepared.Env, Dir: launch.Cwd, Mark: launch.Session,
		LockFile: l.dir.Lock(), LockName: launch.Thread, KillGrace: l.limits.KillGrace, MaxLine: l.limits.MaxLineBytes,
	}, tracked{Watcher: watcher, logger: logger, gone: gone})
	if err != nil {
		gone()
		return nil, nil, err
	}
	release := context.AfterFunc(l.hurried, started.Hurry)
	context.AfterFunc(living, func() { release() })
	return started, prepared.Codec, nil
}

// wait returns once every process is gone. A session waits for its own, but one whose actor failed cannot.
func (l *launcher) wait() error {
	gone := make(chan struct{})
	go func() {
		l.running.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(l.limits.KillGrace + lastWords):
		l.logger.Error("stopping although some processes have outlasted SIGKILL")
	}
	return nil
}

type tracked struct {
	actors.Watcher
	logger *slog.Logger
	gone   func()
}

func (t tracked) Started(pid int) {
	t.logger.Info("provider started", "pid", pid)
	t.Watcher.Started(pid)
}

func (t tracked) Exited(reason string) {
	t.logger.Info("provider ended", "how", reason)
	t.Watcher.Exited(reason)
}

func (t tracked) Gone() {
	t.Watcher.Gone()
	t.gone()
}
