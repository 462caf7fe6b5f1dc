// Package attendance is a command's stay with its agents' work: it shows progress, asks requests inline, says how the work went,
// and stops that if it has to give up. It knows no flag, and neither makes threads nor reaches a daemon.
package attendance

import (
	"context"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/outcome"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Command is what one brings to its stay.
type Command struct {
	Daemon       *client.Client
	Out, Err     *term.Console // for the result, and for progress
	JSON         bool          // the result goes only in Summary
	Summary      *exit.Summary
	Cleanup      context.Context // bounds the tidying up after an interrupt
	ServesDaemon bool            // which then ends with the command

	Detach    bool // it does not stay
	Timeout   time.Duration
	OnRequest Policy
}

// Policy is what a command does when the agent asks.
type Policy string

// The policies.
const (
	WaitOnRequest Policy = "wait"
	DenyOnRequest Policy = "deny"
	FailOnRequest Policy = "fail"
)

// Send gives a thread a prompt, and unless it is to detach, stays until that work is over.
func (c *Command) Send(ctx context.Context, thread string, send record.Send) error {
	if !c.Detach {
		return c.attend(ctx, thread, send)
	}
	run, err := c.Daemon.Send(ctx, thread, send)
	if err != nil {
		return err
	}
	c.sumUp(run, func() { c.Out.Linef("%s", thread) })
	delay.HintWhyQueued(ctx, c.Daemon, c.Err, thread)
	return nil
}

// attend sends a prompt, and stays with its thread.
func (c *Command) attend(ctx context.Context, thread string, send record.Send) error {
	a := c.newAttendance().add(thread)
	a.send = send
	if err := a.seeThrough(ctx); err != nil {
		return err
	}
	if t := a.view.Get(thread).(record.Thread); t.Worktree.Path != "" && a.hasChangedFiles() {
		c.Err.Hint(fmt.Sprintf("'reeve diff %[1]s' shows its work, and 'reeve merge %[1]s' lands it.", wording.Handle(t)))
	}
	return nil
}

// Compact is Send for a run that replaces the thread's conversation with a summary.
func (c *Command) Compact(ctx context.Context, thread string, compact record.Compact) error {
	// An interrupt does not cut the call short, or the run could be made and never be stopped.
	run, err := c.Daemon.Compact(c.Cleanup, thread, compact)
	if err != nil {
		return err
	}
	if c.Detach {
		c.sumUp(run, func() { c.Out.Linef("%s", run.Thread) })
		return nil
	}
	a := c.newAttendance().add(run.Thread)
	a.run = run.ID
	if err := a.seeThrough(ctx); err != nil {
		return err
	}
	c.Err.Hint(phrase.Labelled("Its context now:", wording.Context(lookup.ThreadIn(a.view.State(), run.Thread).Context)))
	return nil
}

// StayFor stays with a run that is already there, and prints no result. It returns an error unless that work has completed.
func (c *Command) StayFor(ctx context.Context, thread, run string) error {
	a := c.newAttendance().add(thread)
	a.run = run
	if err := a.stay(ctx); err != nil {
		return err
	}
	defer outcome.MarkRead(ctx, c.Daemon, a.view.Get(thread))
	return a.showOutcome()
}

// sumUp puts a value in the summary, and shows it unless the summary is to be printed.
func (c *Command) sumUp(value any, show func()) {
	c.Summary.Record = value
	if !c.JSON {
		show()
	}
}
