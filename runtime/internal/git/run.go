package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	// timeout bounds one call of git. Checking out a large repository takes a while.
	timeout = 2 * time.Minute
	// pipeGrace is how long a child of git may keep its output open once git has exited.
	pipeGrace = time.Second
	// maxOutput bounds what is read from each of git's outputs, in bytes.
	maxOutput = 256 << 20
	// maxComplaint is how much of git's error is quoted, in bytes.
	maxComplaint = 4 << 10
	// maxName is how much of a filter's name is quoted, in characters.
	maxName = 100
)

// overrides outrank the person's configuration too, since its hooks and monitors often run the project's own files.
var overrides = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=false",
	"-c", "submodule.recurse=false",
	"-c", "core.safecrlf=false",
	"-c", "core.splitIndex=false",
	// These would outlast the private folder.
	"-c", "gc.auto=0",
	"-c", "maintenance.auto=false",
}

// Uninterrupted returns a view whose commands finish even if the daemon is killed. It is for brief ones that take
// a person's locks: git leaves a lock behind if a signal comes just as it is made. It is not to be closed.
func (r *Repository) Uninterrupted() *Repository {
	view := *r
	view.isUninterrupted = true
	return &view
}

// Run runs git, and returns its output without the last newline.
func (r *Repository) Run(args ...string) (string, error) { return r.RunWithInput("", args...) }

// RunWithInput is Run for a command that reads its standard input.
func (r *Repository) RunWithInput(input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return r.run(ctx, input, slices.Concat(overrides, args)...)
}

// run also returns the output of a command that has failed.
func (r *Repository) run(ctx context.Context, input string, args ...string) (string, error) {
	var stdout output
	err := r.stream(ctx, strings.NewReader(input), &stdout, args...)
	return strings.TrimSuffix(stdout.text.String(), "\n"), err
}

func (r *Repository) stream(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr output
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-C", r.dir}, args)...)
	cmd.Env = r.env
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = pipeGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it removes its locks
	untie, err := r.tie(cmd)
	if err != nil {
		return err
	}
	defer untie()
	err = cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // a hook has left something running
	}
	if complaint := strings.TrimSpace(stderr.text.String()); err != nil && complaint != "" {
		err = failure{r.explain(complaint), err}
	}
	return err
}

// failure has git's own words, and its exit status.
type failure struct {
	error
	exit error
}

func (f failure) Unwrap() error { return f.exit }

// ExitedWith reports whether an error is git's exit with this status.
func ExitedWith(err error, status int) bool {
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	return hasExited && exit.ExitCode() == status
}

func (r *Repository) explain(complaint string) error {
	err := fmt.Errorf("git says: %s", record.Cut(complaint, maxComplaint))
	for _, name := range r.refused {
		// Only the advice depends on git's wording.
		if strings.Contains(complaint, " "+name+" ") || strings.Contains(complaint, "'"+name+"'") {
			return fmt.Errorf("the filter %.*q is set in the repository's own configuration, which an agent could have written: "+
				"if you trust it, copy what `git config --get-regexp ^filter` shows for it to `git config --global` (%w)", maxName, name, err)
		}
	}
	return err
}

// output takes up to maxOutput bytes.
type output struct{ text strings.Builder }

func (o *output) Write(p []byte) (int, error) {
	if o.text.Len()+len(p) > maxOutput {
		return 0, errors.New("git wrote too much")
	}
	return o.text.Write(p)
}

// redirections would point git at wherever the daemon happened to be started from.
var redirections = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_CONFIG"}

func environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirections, name) || strings.HasPrefix(name, "REEVE_")
	})
	// A partial clone fetches from the repository's URL, and any other protocol is a program's name.
	// This comes first, so that the person's own list wins.
	protocols := []string{"GIT_ALLOW_PROTOCOL=file:git:http:https:ssh"}
	nobodyToAsk := []string{"GIT_EDITOR=:", "GIT_TERMINAL_PROMPT=0"}
	return slices.Concat(protocols, inherited, nobodyToAsk)
}
