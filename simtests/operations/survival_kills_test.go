//go:build live && linux

package operations

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// This file is the killing in the survival soak. It sleeps only to aim.

const (
	// workingTime is the longest that a round waits before each of its kills.
	workingTime = 400 * time.Millisecond
	// maxGap is the longest that agents go without their daemon or their worker.
	maxGap = 40 * time.Millisecond
	// maxProcessAge is far more than a thread lasts, and less than the time after which the stub and its strays end by themselves.
	maxProcessAge = 3 * time.Minute
)

// What a tally counts of the kills.
const (
	daemonKills   = "kills of the daemon"
	workerKills   = "kills of a worker"
	shimKills     = "kills of a shim"
	providerKills = "kills of a provider"
	earlyKills    = "daemons killed before they served"
	farKills      = "shims and providers killed on the worker"
)

// killer gives each kind of victim an equal share of the kills.
type killer struct {
	*survival
	share     int
	startTime time.Duration // that of the last daemon

	mu   sync.Mutex
	seen map[agentProcess]time.Time // when each was first
}

// agentProcess is a shim, a provider, or something that a provider has started.
type agentProcess struct {
	pid                    int
	home, session, command string
}

// keepKilling goes in rounds. In each, one victim of each kind dies at a moment of its own, so any may find another dead or starting.
func (k *killer) keepKilling() {
	kinds := map[string]func(){
		daemonKills:   k.killDaemon,
		workerKills:   k.killWorker,
		shimKills:     func() { k.killAgent(shimKills, "agent-shim") },
		providerKills: func() { k.killAgent(providerKills, stub.Argument) },
	}
	for round := range k.share {
		var all sync.WaitGroup
		for kind, kill := range kinds {
			if k.tally.get(kind) <= round { // or else it has died twice in the last
				all.Go(func() {
					time.Sleep(below(workingTime))
					kill()
				})
			}
		}
		all.Wait()
		if k.T.Failed() {
			k.T.Fatalf("the soak has ended after %d rounds", round+1)
		}
		k.openGap() // for the turns that await one, if this round had none
		if below(3) > 0 {
			k.worker.AwaitStatus(record.Ready)
		}
	}
}

// killsAgain says whether to kill the next daemon or worker too, as it starts. It does so in the first round, so that a short soak has one.
func (k *killer) killsAgain(kind string) bool {
	kills := k.tally.get(kind)
	return kills < k.share && (kills == 1 || below(3) == 0)
}

// killDaemon leaves another serving.
func (k *killer) killDaemon() {
	k.kill(k.Daemon, daemonKills)
	for k.killsAgain(daemonKills) {
		k.Launch()
		if k.tally.get(earlyKills) > 0 { // the first is sure not to miss
			time.Sleep(below(oneOf(k.startTime, 2*k.startTime))) // as it starts, or as it adopts
		}
		k.kill(k.Daemon, daemonKills)
		if _, err := os.Stat(filepath.Join(k.Data, "daemon.json")); err != nil {
			k.tally.add(earlyKills, 1)
		}
	}
	began := time.Now()
	k.Serve()
	k.startTime = time.Since(began)
}

// killWorker leaves another starting.
func (k *killer) killWorker() {
	k.kill(k.worker.Daemon, workerKills)
	for k.killsAgain(workerKills) {
		k.worker.Launch()
		time.Sleep(below(maxGap))
		k.kill(k.worker.Daemon, workerKills)
	}
	k.worker.Launch()
}

// kill also lets go the turns that wait for a gap, which so speak and ask while the victim is dead.
func (k *killer) kill(victim *rig.Daemon, kind string) {
	k.mu.Lock()
	k.killedAt[kind] = append(k.killedAt[kind], time.Now())
	k.mu.Unlock()
	if status := victim.Signal(os.Kill); status != -1 {
		k.T.Fatalf("among the %s, one had exited by itself, with %d\n%s", kind, status, victim.Log())
	}
	k.tally.add(kind, 1)
	k.openGap()
	time.Sleep(below(maxGap))
}

// killAgent kills a process that has this word in its command. It goes by the system's list, so it needs no daemon.
func (k *killer) killAgent(kind, word string) {
	k.Await("a process of "+word, func() bool {
		victims := slices.DeleteFunc(k.agentProcesses(), func(p agentProcess) bool { return !slices.Contains(strings.Fields(p.command), word) })
		if len(victims) == 0 {
			k.openGap() // so that work goes on
			return k.T.Failed()
		}
		victim := oneOf(victims...)
		if !killInSession(victim.pid, victim.session) {
			return false
		}
		k.struck.Store(victim.session, true)
		k.tally.add(kind, 1)
		if victim.home == k.worker.Home {
			k.tally.add(farKills, 1)
		}
		return true
	})
}

// agentProcesses lists those of both machines. It also holds that none was left behind earlier, which the end of a long soak would not show.
func (k *killer) agentProcesses() (all []agentProcess) {
	for _, home := range []string{k.Home, k.worker.Home} {
		for pid, command := range rig.ProcessesOf(home, nil) {
			if session := sessionOf(pid); session != "" {
				all = append(all, agentProcess{pid, home, session, command})
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range all {
		if since, isKnown := k.seen[p]; !isKnown {
			k.seen[p] = time.Now()
		} else if time.Since(since) > maxProcessAge {
			k.T.Errorf("%+v has been left behind", p)
		}
	}
	return all
}

// sessionOf returns the session that a process is the shim of, or is marked with, or else "".
func sessionOf(pid int) string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // it may have ended, or not yet begun
	if found := sessionMark.FindSubmatch(environment); found != nil {
		return string(found[1])
	}
	return ""
}

var sessionMark = regexp.MustCompile(`(?:SHIM_OF|SUPERVISED)_SESSION=(ses_\w+)`)

// killInSession takes a handle on the process before it looks whose it is, since the pid may have been reused. It reports whether it was alive.
func killInSession(pid int, session string) bool {
	process := rig.Must(os.FindProcess(pid))
	defer func() { _ = process.Release() }()
	return sessionOf(pid) == session && process.Kill() == nil
}
