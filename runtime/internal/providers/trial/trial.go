// Package trial runs a provider for a moment, outside any daemon, to see whether it works.
//
// It launches one as a session does, under the shim, and sends no prompt. It
// says what happened, and does not know what a person should do about it.
package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

const (
	// versionMargin is how long past the handshake a version is waited for. A wrapper may drop the flag, and wait for input.
	versionMargin = 5 * time.Second
	// killMargin is how long past the kill grace a trial waits. Only a process stuck in the kernel outlasts SIGKILL.
	killMargin = 5 * time.Second
)

// versionNumber is all that is kept of what a program says of its version.
var versionNumber = regexp.MustCompile(`\d{1,9}\.\d{1,9}\.\d{1,9}(-[0-9A-Za-z.]{1,32})?`)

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

// loginReporter is a codec whose provider can be ready without credentials, and says so.
type loginReporter interface {
	// CheckLogin comes after Ready. It calls report at once, or on the reply to what it writes.
	CheckLogin(report func(loggedOut bool)) provider.Step
}

type trial struct {
	providers.Provider
	Limits
	dir string
}

// Run returns once every process is gone, and the directory that they worked in.
// An error is the machine's, and not the provider's.
func Run(ctx context.Context, p providers.Provider, limits Limits) (result Result, err error) {
	dir, err := os.MkdirTemp("", "reeve-doctor-")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if dir, err = filepath.Abs(dir); err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Timeout, fmt.Errorf("%s was not ready within %s", p.Name, limits.Timeout))
	defer cancel()
	t := trial{p, limits, dir}
	var asking sync.WaitGroup
	var version string
	if p.BuiltIn && p.Name != providers.Demo { // what any other would make of the flag is unknown
		asking.Go(func() { version = t.version(ctx) })
	}
	result = t.handshake(ctx)
	defer time.AfterFunc(versionMargin, cancel).Stop()
	asking.Wait()
	result.Version = version
	return result, nil
}

func (t trial) version(ctx context.Context) (version string) {
	launch, err := t.Prepare(provider.Open{Cwd: t.dir}, t.dir)
	if err != nil {
		return ""
	}
	launch.Command = append(slices.Clone(t.Program), "--version")
	_, _ = t.converse(ctx, launch, nil, func(line []byte) ([][]byte, bool) {
		version = cmp.Or(version, string(versionNumber.Find(line)))
		return nil, false // cut short, it could leave its own files half written
	}) // a program that fails here fails its handshake too, which says why
	return version
}

func (t trial) handshake(ctx context.Context) (result Result) {
	open := provider.Open{Session: rand.Text(), Cwd: t.dir, Model: t.Model}
	launch, err := t.Prepare(open, t.dir)
	if err != nil {
		return Result{Err: err}
	}
	var ready, over bool
	codec := launch.Codec
	stderr, err := t.converse(ctx, launch, codec.Encode(open).Lines, func(line []byte) ([][]byte, bool) {
		step, _ := codec.Decode(line) // a session too skips garbage
		for _, event := range step.Events {
			switch fact := event.Fact.(type) {
			case provider.Broken:
				result.Err, over = errors.New(fact.Error), true
			case provider.Ready:
				reporter, reports := codec.(loginReporter)
				if ready, over = true, !reports; reports {
					step.Lines = append(step.Lines, reporter.CheckLogin(func(loggedOut bool) { result.LoggedOut, over = loggedOut, true }).Lines...)
				}
			}
		}
		return step.Lines, over
	})
	if !ready && result.Err == nil {
		result.Err = err
	}
	if result.Err != nil {
		result.Stderr = strings.TrimSpace(stderr)
	}
	return result
}

// converse writes the greeting, and then hear's replies to each line, until that has heard enough.
func (t trial) converse(ctx context.Context, launch providers.Launch, greeting [][]byte, hear func(line []byte) (replies [][]byte, enough bool)) (stderr string, err error) {
	mark := rand.Text()
	w := &watcher{lines: make(chan [][]byte, 1), exited: make(chan string, 1), gone: make(chan struct{})}
	p, err := process.Start(process.Spec{
		Command: launch.Command, Env: append(slices.Clone(launch.Env), "TMPDIR="+t.dir), Dir: t.dir, Mark: mark,
		LockFile: filepath.Join(t.dir, "lock"), LockName: mark, KillGrace: t.KillGrace, MaxLine: t.MaxLine,
	}, w)
	if err != nil {
		return "", err
	}
	defer func() {
		p.Close()
		select {
		case <-w.gone:
		case <-time.After(t.KillGrace + killMargin):
		}
		stderr = p.Stderr()
	}()
	for replies := greeting; ; {
		if len(replies) > 0 {
			p.Write(replies, nil)
		}
		p.Credit()
		lines, err := w.next(ctx, t.Name)
		if err != nil {
			return "", err
		}
		replies = nil
		for _, line := range lines {
			more, enough := hear(line)
			if enough {
				return "", nil
			}
			replies = append(replies, more...)
		}
	}
}

// watcher never blocks its process, which has one credit at a time.
type watcher struct {
	lines  chan [][]byte
	exited chan string
	gone   chan struct{}
}

func (w *watcher) Started(int)          {}
func (w *watcher) Read(lines [][]byte)  { w.lines <- lines }
func (w *watcher) Exited(reason string) { w.exited <- reason }
func (w *watcher) Gone()                { close(w.gone) }

func (w *watcher) next(ctx context.Context, name string) ([][]byte, error) {
	select {
	case lines := <-w.lines:
		return lines, nil
	case reason := <-w.exited:
		if len(w.lines) > 0 { // its last words come first
			w.exited <- reason
			return <-w.lines, nil
		}
		return nil, errors.New(name + " " + reason)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
