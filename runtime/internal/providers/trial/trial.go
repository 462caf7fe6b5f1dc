// Package trial runs a provider for a moment, apart from any thread, to see whether it works or what it offers.
//
// It launches one as a session does, under a shim, and sends no prompt. It
// says what happened, and does not know what a person should do about it.
package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

const (
	// versionMargin is how long past the handshake a version is waited for. A wrapper may drop the flag, and wait for input.
	versionMargin = 5 * time.Second
	// stderrWait is how long a shim has to give the last words of a provider that has failed.
	stderrWait = time.Second
)

// Limits are those of a session.
type Limits struct {
	Timeout, KillGrace time.Duration
	MaxLine            int
}

// Result is what a trial showed.
type Result struct {
	Version string // empty if it gave none
	Err     error  // why the handshake failed
	Stderr  string // its end, if so
	// LoggedOut says that the provider is ready, and admits to having no credentials.
	LoggedOut bool
}

type trial struct {
	providers.Provider
	Limits
	dir   string
	shims *shims.Shims
}

// within returns once every process is gone, and the directory that they worked in.
// An error is the machine's, and not the provider's.
func within(ctx context.Context, p providers.Provider, limits Limits, do func(context.Context, trial)) (err error) {
	dir, err := os.MkdirTemp("", "reeve-trial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	dir, err = filepath.Abs(dir)
	if err != nil {
		return err
	}
	t := trial{p, limits, dir, shims.New(shims.Config{Dir: datadir.Dir(dir), KillGrace: limits.KillGrace, Logger: slog.New(slog.DiscardHandler)})}
	defer t.shims.EndAll()
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Timeout, fmt.Errorf("%s was not ready within %s", p.Name, limits.Timeout))
	defer cancel()
	do(ctx, t)
	return nil
}

// Run tries a handshake, and asks for the version. An error is the machine's, and not the provider's.
func Run(ctx context.Context, p providers.Provider, limits Limits) (result Result, _ error) {
	err := within(ctx, p, limits, func(ctx context.Context, t trial) { result = t.run(ctx) })
	return result, err
}

// List asks for a provider's models, or its conversations, as it has them in a directory. With none, it is in an empty one.
// The directory's own programs are not trusted.
func List(ctx context.Context, p providers.Provider, limits Limits, purpose providers.Purpose, cwd string) (listed provider.Listed, _ error) {
	err := within(ctx, p, limits, func(ctx context.Context, t trial) {
		s := t.launch(purpose, t.Command, provider.Open{Cwd: cmp.Or(cwd, t.dir), Inquiry: true})
		defer s.end()
		for fact := range s.facts(ctx) {
			if answer, isAnswer := fact.(provider.Listed); isAnswer {
				listed = answer
				return
			}
		}
		listed.Error = strings.TrimSpace(s.failure + "\n" + s.stderr())
	})
	return listed, err
}

func (t trial) run(ctx context.Context) Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var asking sync.WaitGroup
	var version string
	if t.BuiltIn && t.Name != providers.Demo { // what any other would make of the flag is unknown
		asking.Go(func() { version = t.version(ctx) })
	}
	result := t.handshake(ctx)
	defer time.AfterFunc(versionMargin, cancel).Stop()
	asking.Wait()
	result.Version = version
	return result
}

// version waits for the program to exit: cut short, it could leave its own files half written.
// One that fails here fails its handshake too, which says why.
func (t trial) version(ctx context.Context) (version string) {
	s := t.launch(providers.ForVersion, append(slices.Clone(t.Program), "--version"), provider.Open{Cwd: t.dir, Model: t.Model})
	defer s.end()
	for fact := range s.facts(ctx) {
		notice, _ := fact.(provider.Notice)
		version = cmp.Or(version, notice.Text)
	}
	return version
}

func (t trial) handshake(ctx context.Context) (result Result) {
	s := t.launch(providers.ForHandshake, t.Command, provider.Open{Cwd: t.dir, Model: t.Model})
	defer s.end()
	ready := false
	for fact := range s.facts(ctx) {
		switch fact := fact.(type) {
		case provider.Ready:
			ready = true
		case provider.Notice:
			if ready && (fact.Text == providers.LoggedOut || fact.Text == providers.LoginUnknown) {
				return Result{LoggedOut: fact.Text == providers.LoggedOut}
			}
		}
	}
	if ready {
		return Result{}
	}
	return Result{Err: errors.New(s.failure), Stderr: strings.TrimSpace(s.stderr())}
}

func (t trial) launch(purpose providers.Purpose, command []string, open provider.Open) *session {
	recipe := t.Recipe()
	recipe.Purpose = purpose
	recipe.Command = command
	recipe.Env = append(slices.Clone(recipe.Env), "TMPDIR="+t.dir)
	open.Session = rand.Text()
	s := &session{frames: make(chan link.Up), over: make(chan struct{})}
	s.link = t.shims.Launch(shimhost.Spec{Recipe: recipe, Open: open, Thread: open.Session, MaxLine: t.MaxLine}, s)
	s.link.Send(link.Attach{Generation: 1})
	return s
}
