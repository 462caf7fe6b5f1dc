package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/launcher"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file is what acp and mcp share. Another program starts them, keeps them for days, and owns their stdout.

// whileAttached returns a context that also ends when that program's terminal has gone.
func whileAttached(ctx context.Context) (context.Context, context.CancelFunc) {
	// Any broken pipe raises SIGPIPE, the daemon's socket too, so it is only kept from killing this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// connectForProtocol refuses an unknown provider at once, while the person is still setting things up.
func (c *cli) connectForProtocol(ctx context.Context, provider string) error {
	if term.IsTerminal(os.Stdin) {
		c.hint("This command is for another program to start, and now waits for its messages. Ctrl-C ends it.")
	}
	if err := c.reachOrStart(ctx); err != nil || provider == "" {
		return err
	}
	providers, err := c.daemon.Providers(ctx)
	if err == nil && !slices.ContainsFunc(providers, func(p record.Provider) bool { return p.Name == provider }) {
		return record.UnknownProvider.Errorf("there is no provider %.100q: 'reeve providers' lists them", provider)
	}
	return err
}

// revive starts a daemon if there is no longer one. It has a console of its own, to be safe for concurrent use.
func (c *cli) revive(ctx context.Context) error {
	return launcher.Launcher{DataDir: c.dataDir, Console: term.NewConsole(os.Stderr)}.Revive(ctx, c.daemon)
}
