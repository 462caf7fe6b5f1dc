package runtime

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/tools"
)

// This file is the real world behind the interfaces of package actors.

type systemClock struct{ began time.Time }

func (systemClock) Now() time.Time { return time.Now() }

// Awake goes by the monotonic clock, as timers do. On Linux and macOS, that stops while the machine sleeps.
func (c systemClock) Awake() time.Duration { return time.Since(c.began) }

func (systemClock) AfterFunc(d time.Duration, f func()) (cancel func()) {
	timer := time.AfterFunc(d, f)
	return func() { timer.Stop() }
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

// launcher implements actors.Shims, by adding what the catalog knows of providers.
type launcher struct {
	*shims.Shims
	catalog  *providers.Catalog
	store    *persistence.Store
	limits   Limits
	projects []Project
	dir      datadir.Dir
	logger   *slog.Logger
}

func (l launcher) Survey(name, cwd, conversation string, env []string, done func(provider.Findings)) {
	go func() { done(l.survey(name, cwd, conversation, env)) }()
}

// worktreeOf returns the top of the thread's worktree that a directory is in, or "".
func (l launcher) worktreeOf(dir string) string {
	all := disk.Real(l.dir.Worktrees())
	within, isInOne := strings.CutPrefix(disk.Real(dir), all+string(filepath.Separator))
	if !isInOne {
		return ""
	}
	name, _, _ := strings.Cut(within, string(filepath.Separator))
	return filepath.Join(all, name)
}

func (l launcher) survey(name, cwd, conversation string, env []string) provider.Findings {
	p, err := l.catalog.Find(name)
	if err != nil {
		return provider.Findings{} // its launch says what is wrong
	}
	found := p.Survey(cwd, conversation, env)
	if top := l.worktreeOf(cwd); top != "" && found.Checkout != "" {
		found.Checkout = top // beneath that, an agent could have made a repository of its own
	}
	found.Setup = setupOf(l.projects, cwd)
	found.Inputs += " " + Version() // a shim has the codecs of the Reeve that launched it
	if project := &found.Project; len(project.Programs) > 0 {
		project.Decision, err = l.store.Trust(project.Directory, project.Digest)
	}
	if err != nil && !errors.Is(err, persistence.ErrClosed) {
		l.logger.Error("a project's trust cannot be read, so it is asked about again", "error", err)
	}
	return found
}

func (l launcher) Launch(launch actors.Launch, watcher actors.Watcher) actors.Link {
	p, err := l.catalog.Find(launch.Provider)
	if err != nil {
		return l.Refuse(err, watcher)
	}
	return l.Shims.Launch(shimhost.Spec{
		Recipe: p.Recipe(), Open: launch.Open, Thread: launch.Thread, MaxLine: l.limits.MaxLineBytes, Limits: l.limits.ofSessions(),
		Offer: mcp.Offer{Tools: tools.List(), Version: Version(), MaxBodyBytes: int64(l.limits.MaxBodyBytes)},
	}, logStart{watcher, l.logger.With("provider", p.Name, "thread", launch.Thread, "session", launch.Session)})
}

type logStart struct {
	actors.Watcher
	logger *slog.Logger
}

func (l logStart) Received(frame link.Up) {
	if batch, _ := frame.(link.Batch); batch.Number == 1 {
		if started, did := batch.Events[0].Fact.(provider.Started); did {
			l.logger.Info("provider started", "pid", started.PID)
		}
	}
	l.Watcher.Received(frame)
}
