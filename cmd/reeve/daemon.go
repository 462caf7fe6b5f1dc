package main

import (
	"context"
	"errors"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/launcher"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file gives a command its daemon.

func (c *cli) launcher() launcher.Launcher {
	return launcher.Launcher{DataDir: c.dataDir, Console: c.err, Cleanup: c.cleanup}
}

func (c *cli) connect() (err error) {
	c.daemon, err = client.Find(c.dataDir)
	return err
}

func (c *cli) reachDaemon(ctx context.Context) (err error) {
	c.daemon, err = c.launcher().Reach(ctx)
	return err
}

func (c *cli) reachOrStart(ctx context.Context) (err error) {
	c.daemon, err = c.launcher().ReachOrStart(ctx)
	return err
}

// withAnyDaemon serves one for as long as it takes, if none is running.
func (c *cli) withAnyDaemon(ctx context.Context, do func() error) (err error) {
	loan, err := c.launcher().ReachOrServe(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, loan.End(ctx)) }()
	c.daemon = loan.Daemon
	c.servesDaemon = loan.IsOwn()
	return do()
}

// ownWorker is nil unless this machine is one.
func (c *cli) ownWorker() *runtime.WorkerStatus {
	dir, err := c.launcher().Directory()
	if err != nil || c.launcher().IsRemote() {
		return nil
	}
	status, err := runtime.StatusOfWorker(dir)
	if err != nil {
		if !errors.Is(err, runtime.ErrNoJoin) {
			c.complain("this machine's worker cannot be looked at: " + err.Error())
		}
		return nil
	}
	return &status
}
