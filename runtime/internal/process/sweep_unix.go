//go:build linux || darwin

package process

import (
	"context"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// This file finds a shim and its provider's processes from outside, by their environments.

const (
	// markVariable carries Spec.Mark down to every descendant that keeps its environment.
	markVariable = "SUPERVISED_SESSION"
	// shimVariable has the same mark, in the shim alone.
	shimVariable = "SHIM_OF_SESSION"
	// maxSweepInterval is for a process that cannot be killed.
	maxSweepInterval = time.Second
)

// ShimMark is the entry in a shim's environment by which it is found.
func ShimMark(mark string) string { return shimVariable + "=" + mark }

// Sweep ends a shim and all that is or was beneath it. The shim is asked to do that itself, and is given until
// patience ends. It returns once they are all dead, or with an error once ctx has ended.
func Sweep(ctx context.Context, mark string, patience <-chan struct{}) error {
	shims, _ := findMarked(mark)
	signalAll(shims, syscall.SIGTERM, syscall.SIGCONT)
	for waiting := true; waiting && slices.ContainsFunc(shims, entry.isAlive); {
		select {
		case <-patience:
			waiting = false
		case <-time.After(sweepInterval):
		}
	}
	for pause := sweepInterval; ; pause = min(2*pause, maxSweepInterval) {
		// The shim goes last, since it has the thread's lock, and keeps orphans from hiding.
		shims, doomed := findMarked(mark)
		if len(doomed) == 0 {
			doomed = shims
		}
		if len(doomed) == 0 {
			return nil
		}
		signalAll(doomed, syscall.SIGKILL)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// findMarked returns the living shims that have a mark, and the other living processes that have it or are beneath one that does.
func findMarked(mark string) (shims, others []entry) {
	rows := table()
	var roots []int
	for _, e := range rows {
		switch environ := environment(e.pid); {
		case slices.Contains(environ, ShimMark(mark)):
			shims = append(shims, e)
		case slices.Contains(environ, markVariable+"="+mark):
			others = append(others, e)
		default:
			continue
		}
		roots = append(roots, e.pid)
	}
	others = append(others, beneath(rows, roots...)...)
	return shims, slices.DeleteFunc(others, func(e entry) bool { return e.zombie })
}

func (e entry) isAlive() bool {
	now, exists := lookUp(e.pid)
	return exists && now.identity == e.identity && !now.zombie
}

// ExitsSoon reports whether a child that has not been reaped is dead, or is within a few milliseconds.
func ExitsSoon(child int) bool {
	e, _ := lookUp(child)
	for deadline := time.Now().Add(sweepInterval); e.isAlive(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// IsAgent reports whether a process, or any above it, has a mark that ends in suffix. One that is gone may have had.
func IsAgent(pid int, suffix string) bool {
	e, exists := lookUp(pid)
	if !exists || e.zombie {
		return true
	}
	for ; exists; e, exists = lookUp(e.parent) {
		if hasMark(e.pid, suffix) {
			return true
		}
		if e.parent == 0 {
			break
		}
	}
	return false
}

func hasMark(pid int, suffix string) bool {
	return slices.ContainsFunc(environment(pid), func(variable string) bool {
		name, mark, _ := strings.Cut(variable, "=")
		return (name == markVariable || name == shimVariable) && strings.HasSuffix(mark, suffix)
	})
}

// ReapInherited is for a program that has replaced another by exec, and has started no child yet. It reaps those of the other as they exit.
func ReapInherited() {
	children := slices.DeleteFunc(table(), func(e entry) bool { return e.parent != os.Getpid() })
	go func() {
		// Waiting for each would take a thread for each.
		for ; len(children) > 0; time.Sleep(maxSweepInterval) {
			children = slices.DeleteFunc(children, func(e entry) bool {
				reaped, err := syscall.Wait4(e.pid, nil, syscall.WNOHANG, nil)
				return reaped != 0 || err != nil
			})
		}
	}()
}
