package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/system"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// takeBackTimeout is how long the daemon has to take a thread back.
const takeBackTimeout = 10 * time.Second

var (
	errNotLocal = errors.New("handoff runs the provider here, so it needs a daemon on this machine, " +
		"which REEVE_URL may not be: unset that, or give --data")
	errNotHandedOff = errors.New("the thread was not handed off")
)

// protections are what the kernel holds an agent to in a mode, and not in its own terminal.
var protections = map[record.Mode]string{
	record.ModeReadOnly: "can change files",
	record.ModeAuto:     "is outside Reeve's sandbox",
}

func (c *cli) handoffCommand() *cobra.Command {
	var back bool
	cmd := c.onRecord(&cobra.Command{
		Use:   "handoff THREAD",
		Short: "Open a thread in its provider's own terminal, and take it back after",
		Long: `Open an idle thread's conversation in its provider's own terminal, and take it back when you
leave that. Meanwhile the thread takes no prompt. There the provider's own permissions apply:
Reeve's mode, rules and budget do not, and what is said is not in its timeline.`,
		Example: "  reeve handoff login\n  reeve handoff --back login",
	}, aThread, func(ctx context.Context, args []string) error {
		thread, err := lookup.Thread(ctx, c.daemon, args[0])
		switch {
		case err != nil:
			return err
		case back:
			return c.takeBack(ctx, thread)
		case c.launcher().IsRemote():
			return errNotLocal
		}
		if err := c.warnOfLeaving(ctx, thread); err != nil {
			return err
		}
		return c.handOff(ctx, thread)
	})
	cmd.Flags().BoolVar(&back, "back", false, "take it back now, from a terminal or an agent outside Reeve that still has it")
	return cmd
}

func (c *cli) takeBack(ctx context.Context, before record.Thread) error {
	thread, err := c.daemon.TakeBack(ctx, before.ID)
	if err != nil {
		return err
	}
	return c.report(thread, func() {
		if before.Outside == "" {
			c.out.Linef("%s is not outside", wording.Handle(thread))
			return
		}
		c.out.Linef("took back %s", wording.Handle(thread))
		if before.Outside == record.OutsideTerminal {
			c.hint("If " + thread.Provider + " is still open, leave it: two that write to one conversation lose each other's part.")
		}
	})
}

// warnOfLeaving asks a person first, since the provider's screen is about to cover the warning.
func (c *cli) warnOfLeaving(ctx context.Context, t record.Thread) error {
	mode := cmp.Or(t.AppliedMode, t.Mode)
	if protections[mode] == "" || t.Worker != "" { // the daemon refuses a worker's
		return nil
	}
	if provider, err := placement.Provider(ctx, c.daemon, t.Worker, t.Provider); err != nil || !provider.Has(record.FeatureHandoff) {
		return err // the daemon is about to refuse
	}
	c.err.Block("", term.Yellow, term.Prose(fmt.Sprintf("The mode %s will not hold there: in its own terminal, %s %s.", mode, t.Provider, protections[mode])))
	if !term.HasPerson() {
		return nil
	}
	return c.confirm(ctx, "Open it there?", errNotHandedOff)
}

func (c *cli) handOff(ctx context.Context, t record.Thread) error {
	// An interrupt does not cut the call short, or the thread could be outside with nobody to take it back.
	handoff, err := c.daemon.HandOff(c.cleanup, t.ID)
	if err != nil {
		return err
	}
	// A signal ends ctx, and from here on it is the provider's.
	present, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	if ctx.Err() != nil {
		_, err := c.bringBack(present, t)
		return errors.Join(exit.ErrInterrupted, err)
	}
	takenBack := make(chan struct{})
	go func() {
		if c.daemon.BePresent(present, t.ID) == nil {
			close(takenBack)
		}
	}()
	c.hint(fmt.Sprintf("Opening %s in %s. Leave that to bring it back.", wording.Handle(t), t.Provider))
	failed := system.RunOnTerminal(handoff.Command, handoff.Cwd, handoff.Env)
	if failed != nil {
		failed = fmt.Errorf("%s: %w", t.Provider, failed)
	}
	select {
	case <-takenBack: // by now it may be another's, which is not for this command to end
		c.hint(fmt.Sprintf("%s was taken back while %s was open.", wording.Handle(t), t.Provider))
	default:
		t, err = c.bringBack(present, t)
	}
	if err := errors.Join(failed, err); err != nil {
		c.complain(err.Error()) // here, since after a Ctrl-C any other error would be taken for an interrupt
		return exit.ErrShown
	}
	return c.report(t, func() {})
}

func (c *cli) bringBack(ctx context.Context, t record.Thread) (record.Thread, error) {
	ctx, cancel := context.WithTimeout(ctx, takeBackTimeout)
	defer cancel()
	back, err := c.daemon.TakeBack(ctx, t.ID)
	if err != nil {
		return t, fmt.Errorf("%s is not back yet, but will be once a daemon has run for a few seconds: %w", wording.Handle(t), err)
	}
	c.hint(fmt.Sprintf("%[1]s is back: 'reeve send %[1]s PROMPT' goes on with it.", wording.Handle(t)))
	return back, nil
}
