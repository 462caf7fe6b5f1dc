package shimhost

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
)

// This file runs a new worktree's setup, as its provider is about to be run.

const (
	setupTimeout = 30 * time.Minute
	// maxSetupOutput is how much of it the timeline has, in bytes. A failure has the last setupTail of them too.
	maxSetupOutput = 4 << 20
	setupTail      = 2 << 10

	setupRef = "setup"
)

func (h *Host) setUp(launch providers.Launch) error {
	setup := h.spec.Open.Setup
	if setup.Command == "" {
		return nil
	}
	if setup.Asks && !h.maySetUp(launch) {
		h.report(provider.Notice{Text: "The worktree has not been set up, since that was not allowed."})
		return nil
	}
	h.report(provider.ItemStarted{Ref: setupRef, Kind: record.ItemTool, Title: "setup: " + setup.Command})
	if err := h.runSetup(launch); err != nil {
		h.report(provider.ItemEnded{Ref: setupRef, Status: record.Failed})
		return fmt.Errorf("the worktree's setup %w", err)
	}
	h.report(provider.ItemEnded{Ref: setupRef, Status: record.Done})
	h.report(provider.SetUp{})
	return nil
}

func (h *Host) report(fact provider.Fact) { h.step(shim.Reported{Fact: fact}) }

func (h *Host) maySetUp(launch providers.Launch) bool {
	setup := h.spec.Open.Setup
	asked := launch.Examiner.Examine(provider.Asked{Ask: record.Ask{
		Kind: record.RequestCommand, Title: "set up the new worktree", Command: setup.Command, Cwd: setup.Dir,
		Decisions: []record.Decision{record.Allow, record.Deny},
	}})
	return h.await(h.ending, func(caller shim.CallerID) shim.Input { return shim.Proposed{Caller: caller, Asked: asked} })
}

func (h *Host) runSetup(launch providers.Launch) error {
	setup := h.spec.Open.Setup
	command := []string{"/bin/sh", "-c", "exec </dev/null 2>&1\n" + setup.Command}
	if runtime.GOOS == "windows" {
		command = []string{"cmd", "/c", "(" + setup.Command + ") <NUL 2>&1"}
	}
	launch, err := launch.WithCommand(command, setup.Dir)
	if err != nil {
		return fmt.Errorf("could not be started: %w", err)
	}
	w := &setupWatcher{host: h, started: make(chan struct{}), gone: make(chan struct{})}
	w.process, err = h.startProcess(launch, setup.Dir, w)
	if err != nil {
		return fmt.Errorf("could not be started: %w", err)
	}
	close(w.started)
	w.process.Credit()
	select {
	case <-w.gone:
	case <-h.ending.Done():
		err = errors.New("was stopped")
	case <-time.After(setupTimeout):
		err = fmt.Errorf("took over %s", setupTimeout)
	}
	w.process.Close()
	<-w.gone
	if err == nil && w.how != process.Succeeded {
		err = fmt.Errorf("%s\n%s%s", w.how, w.tail, w.process.Stderr())
	}
	return err
}

type setupWatcher struct {
	host          *Host
	process       *process.Process
	started, gone chan struct{}

	shown int
	tail  []byte
	how   string
}

func (*setupWatcher) Started(int)              {}
func (w *setupWatcher) Exceeded(reason string) { w.host.step(shim.Exceeded{Reason: reason}) }
func (w *setupWatcher) Exited(reason string)   { w.how = reason }
func (w *setupWatcher) Gone()                  { close(w.gone) }

func (w *setupWatcher) Read(lines [][]byte) {
	text := append(bytes.Join(lines, []byte("\n")), '\n')
	w.tail = append(w.tail, text...)
	w.tail = bytes.ToValidUTF8(w.tail[max(0, len(w.tail)-setupTail):], nil)
	if w.shown < maxSetupOutput {
		w.shown += len(text)
		w.host.report(provider.ItemText{Ref: setupRef, Text: string(text)})
	}
	<-w.started
	w.process.Credit()
}
