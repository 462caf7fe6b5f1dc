//go:build live && linux

package operations

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file is what goes wrong in the workers' soak. It sleeps only to aim.

const (
	// A long cut outlasts the silence after which a connection is given up, by as much as this. TCP mends a short one.
	maxOverrun  = 2 * time.Second
	maxShortCut = 2 * time.Second
	// maxSpell is of loss or delay, and maxDowntime of a process.
	maxSpell    = 3 * time.Second
	maxDowntime = 1500 * time.Millisecond
	// The longest that a worker and the daemon are left in peace. With less, a merge seldom finds all three of its machines there.
	maxWorkersCalm = 15 * time.Second
	maxDaemonsCalm = 40 * time.Second
)

// remote is a worker, with its place in the network.
type remote struct {
	*rig.Worker
	namespace namespace
	router    *namespace // if it is behind one
	wire      *wire

	gaps    atomic.Int64 // how many faults have befallen it or the daemon
	mu      sync.Mutex
	outages []span
}

type span struct{ from, to time.Time }

type fault struct {
	name    string
	inflict func(*fleet, *remote)
}

func cut(name string, up, down *trouble, least, spread time.Duration) fault {
	return fault{name, func(_ *fleet, r *remote) { r.suffer(up, down, least+below(spread)) }}
}

func ending(name string, signal os.Signal, status int) fault {
	return fault{name, func(f *fleet, r *remote) {
		r.during(func() {
			if got := r.Signal(signal); got != status {
				f.T.Errorf("after %s, %s exited with %d\n%s", name, r.Name, got, r.Log())
			}
		}, func() {
			time.Sleep(below(oneOf(maxGap, maxDowntime)))
			r.Launch(r.namespace.entry()...)
		})
	}}
}

var (
	longCut     = cut("long cuts", severed, severed, link.Silence+time.Second, maxOverrun)
	longCutUp   = cut("long cuts of the way up", severed, sound, link.Silence+time.Second, maxOverrun)
	longCutDown = cut("long cuts of the way down", sound, severed, link.Silence+time.Second, maxOverrun)
	shortCut    = fault{"short cuts", func(_ *fleet, r *remote) {
		ways := oneOf([2]*trouble{severed, severed}, [2]*trouble{severed, sound}, [2]*trouble{sound, severed})
		r.suffer(ways[0], ways[1], below(maxShortCut))
	}}
	badSpell = fault{"spells of loss and delay", func(_ *fleet, r *remote) {
		bad := &trouble{lossPercent: 5 + below(25), delay: time.Millisecond + below(80*time.Millisecond)}
		r.suffer(bad, bad, below(maxSpell))
	}}
	workerKill = ending(workerKills, os.Kill, -1)
	workerTerm = ending("SIGTERMs of a worker", syscall.SIGTERM, 0)
	amnesia    = fault{"times that the NAT forgot", func(f *fleet, r *remote) {
		r.during(func() { f.tally.add(forgotten, r.router.forgetConnections()) }, func() {})
	}}
)

// during has the turns that wait for a gap go on once a fault has begun, so that they speak and ask into it.
func (r *remote) during(begin, end func()) {
	from := time.Now()
	begin()
	r.Check(os.WriteFile(r.gapFile(r.gaps.Add(1)), nil, 0o600))
	end()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outages = append(r.outages, span{from, time.Now()})
}

func (r *remote) gapFile(gap int64) string { return filepath.Join(r.Home, fmt.Sprint("gap-", gap)) }

func (r *remote) nextGap() string { return r.gapFile(r.gaps.Load() + 1) }

func (r *remote) suffer(up, down *trouble, length time.Duration) {
	r.during(func() { r.wire.set(up, down) }, func() {
		time.Sleep(length)
		r.wire.set(sound, sound)
	})
}

// wasOut reports whether any of a time was in a fault.
func (r *remote) wasOut(from, to time.Time) bool {
	return slices.ContainsFunc(r.outages, func(s span) bool { return from.Before(s.to) && to.After(s.from) })
}

// keepInflicting goes through its first faults, so that even a short soak has every kind, and then through random ones until ctx ends.
func (f *fleet) keepInflicting(ctx context.Context, r *remote, first []fault) {
	all := []fault{longCut, longCutUp, longCutDown}
	all = append(all, slices.Repeat([]fault{shortCut, badSpell, workerKill, workerTerm}, 3)...)
	if r.router != nil {
		all = append(all, amnesia, amnesia, amnesia)
	}
	for turn := 0; !f.T.Failed(); turn++ {
		next := oneOf(all...)
		if turn < len(first) {
			next = first[turn]
			time.Sleep(below(workingTime))
		} else if !pause(ctx, below(oneOf(workingTime, maxWorkersCalm, maxWorkersCalm))) {
			return
		}
		next.inflict(f, r)
		f.tally.add(next.name, 1)
		f.awaitRecovery(r)
	}
}

// awaitRecovery keeps faults from adding up to more than the grace.
func (f *fleet) awaitRecovery(r *remote) {
	_, err := insist(context.Background(), func(ctx context.Context) (any, error) {
		// Its status may be from before the fault. Only over a link that works can it say that a directory is missing.
		missing := record.CreateThread{Cwd: filepath.Join(r.Home, "missing"), Placement: record.Placement{Worker: r.Name}}
		if _, err := f.client.CreateThread(ctx, missing); !errors.Is(err, record.Invalid) {
			return nil, err
		}
		return nil, f.follow(ctx, "", func(state, _ record.State) (bool, error) {
			return !slices.ContainsFunc(state.Sessions, func(s record.Session) bool { return s.Worker == r.Name && s.Detached }), nil
		})
	})
	if err != nil {
		f.T.Errorf("%s has not recovered: %v", r.Name, err)
	}
}

// keepEndingDaemon leaves one serving. It first lets the daemon notice the first cuts, and then ends it once in each way.
func (f *fleet) keepEndingDaemon(ctx context.Context) {
	ways := []func(){f.killDaemon, f.restartDaemon}
	time.Sleep(link.Silence + time.Second)
	for turn := 0; !f.T.Failed(); turn++ {
		if turn < len(ways) {
			time.Sleep(below(maxOverrun))
		} else if !pause(ctx, below(oneOf(workingTime, maxDaemonsCalm, maxDaemonsCalm))) {
			return
		}
		ways[turn%len(ways)]()
	}
}

func (f *fleet) killDaemon() {
	if status := f.Signal(os.Kill); status != -1 {
		f.T.Fatalf("the daemon had exited by itself, with %d\n%s", status, f.Log())
	}
	var all sync.WaitGroup
	downtime := below(oneOf(maxGap, maxDowntime))
	for _, r := range f.remotes {
		all.Go(func() { r.during(func() {}, func() { time.Sleep(downtime) }) })
	}
	all.Wait()
	f.Serve()
	f.tally.add(daemonKills, 1)
}

func (f *fleet) restartDaemon() {
	if out, err := f.Command("restart").CombinedOutput(); err != nil {
		f.T.Fatalf("reeve restart: %v\n%s", err, out)
	}
	f.tally.add("restarts of the daemon", 1)
}
