package runtime

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
	"github.com/reeve-runtime/reeve/runtime/internal/tools"
)

// This file gives package actors the shims of each machine.

// launcher adds to the shims of any machine what only the daemon knows. It implements actors.Workers.
type launcher struct {
	local  *machine.Local
	hub    *hub.Hub
	store  *persistence.Store
	limits Limits
	logger *slog.Logger
}

func (l launcher) Present() []string { return l.hub.Present() }

func (l launcher) Shims(worker string) actors.Shims {
	return workersShims{l.hub.Shims(worker), l, worker}
}

func (l launcher) complete(launch actors.Launch, watcher actors.Watcher) (machine.Launch, actors.Watcher) {
	offer := mcp.Offer{Tools: tools.List(), Version: Version(), MaxBodyBytes: int64(l.limits.MaxBodyBytes)}
	logger := l.logger.With("provider", launch.Provider, "thread", launch.Thread, "session", launch.Session)
	return machine.Launch{Launch: launch, Offer: offer, KillGrace: l.limits.KillGrace}, logStart{watcher, logger}
}

// withTrust adds what a person has decided about a project's programs, under the first of these digests that has a decision.
func (l launcher) withTrust(found provider.Findings, digests ...string) provider.Findings {
	project := &found.Project
	project.Decision = ""
	for _, digest := range digests {
		if len(project.Programs) == 0 || project.Decision != "" {
			break
		}
		var err error
		project.Decision, err = l.store.Trust(project.Directory, digest)
		if err != nil && !errors.Is(err, persistence.ErrClosed) {
			l.logger.Error("a project's trust cannot be read, so it is asked about again", "error", err)
		}
	}
	return found
}

// ownShims implements actors.Shims for the daemon's machine.
type ownShims struct {
	*shims.Shims
	launcher launcher
}

func (s ownShims) Survey(survey actors.Survey, done func(provider.Findings)) {
	go func() {
		found, _ := machine.Run(context.Background(), s.launcher.local, machine.Survey(survey), machine.With{}) // here it cannot fail
		done(s.launcher.withTrust(found, found.Project.Digest))
	}()
}

func (s ownShims) Launch(launch actors.Launch, watcher actors.Watcher) actors.Link {
	whole, watcher := s.launcher.complete(launch, watcher)
	spec, err := s.launcher.local.Spec(whole)
	if err != nil {
		return s.Refuse(err, watcher)
	}
	return s.Shims.Launch(spec, watcher)
}

// workersShims implements actors.Shims for a worker.
type workersShims struct {
	hub.Shims
	launcher launcher
	worker   string
}

func (s workersShims) Launch(launch actors.Launch, watcher actors.Watcher) actors.Link {
	return s.Shims.Launch(s.launcher.complete(launch, watcher))
}

func (s workersShims) Survey(survey actors.Survey, done func(provider.Findings)) {
	go func() {
		found, err := machine.Run(context.Background(), s.Machine(s.worker), machine.Survey(survey), machine.With{})
		err = cmp.Or(err, hub.VetPaths(found.Dir, found.Repository, found.Checkout, found.Inputs, found.Project.Directory, found.Project.Digest))
		if err == nil {
			done(s.asAtSource(found, survey))
		} else if !machine.IsAway(err) {
			s.Logger.Error("a worker's survey has failed, so its session will not start", "worker", s.worker, "error", err)
		}
	}()
}

// asAtSource has a copy of a repository go by the rules, the trust and the setup of the original.
func (s workersShims) asAtSource(found provider.Findings, survey actors.Survey) provider.Findings {
	w, project := survey.Worktree, &found.Project
	found.Dir = w.AtSource(found.Dir)
	found.Repository = w.AtSource(found.Repository)
	project.Directory = w.AtSource(project.Directory)
	if w.Source != "" && w.SourceWorker == "" {
		found.Setup = machine.SetupOf(s.launcher.local.Projects, w.Source+strings.TrimPrefix(survey.Cwd, w.Path))
		found.Setup.Dir = w.Path + filepath.ToSlash(strings.TrimPrefix(found.Setup.Dir, w.Source))
	}
	// A worker could show one thing and give the digest of another. So what it is allowed holds for it alone.
	asOwn := project.Digest
	if len(project.Programs) > 0 {
		project.Digest += "@" + s.worker
	}
	return s.launcher.withTrust(found, project.Digest, asOwn)
}

type logStart struct {
	actors.Watcher
	logger *slog.Logger
}

func (l logStart) Received(frame link.Up) {
	if batch, _ := frame.(link.Batch); batch.Number == 1 && len(batch.Events) > 0 {
		if started, did := batch.Events[0].Fact.(provider.Started); did {
			l.logger.Info("provider started", "pid", started.PID)
		}
	}
	l.Watcher.Received(frame)
}
