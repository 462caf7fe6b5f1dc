package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/trial"

	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

// ServeDetachGrace is the DetachGrace that 'reeve serve' has, unless it is given another.
const ServeDetachGrace = 10 * time.Minute

// Limits bound what the daemon waits for and holds. A zero field takes its default.
type Limits struct {
	// DetachGrace is how long agents work on once the daemon has died, for the next to adopt. The default here is not at all.
	DetachGrace *time.Duration

	InterruptGrace     time.Duration // for a provider to confirm a Stop, before its session is ended; 5s
	KillGrace          time.Duration // between SIGTERM and SIGKILL; 2s
	StartTimeout       time.Duration // for a provider's handshake; 60s
	IdleTimeout        time.Duration // before a session with nothing live is closed; 30m
	SubagentSilence    time.Duration // before a provider is asked about a silent subagent; 2m
	StuckAfter         time.Duration // before a blocking request counts as stuck; 10m
	Heartbeat          time.Duration // between the stream's pings; 5s
	ChangeLogRetention time.Duration // of changes to resume from, and of idempotency keys; 72h
	HistoryRetention   time.Duration // of a thread, from when it is archived; for ever
	MaxSessions        int           // at once; 64
	MaxTaskDepth       int           // of tasks within tasks; 4
	MaxLineBytes       int           // from a provider; 64 MiB
	MaxBodyBytes       int           // of an HTTP request; 4 MiB
	SessionMemory      int64         // in bytes, of all a session's processes together; no limit
	SessionProcesses   int           // of one session at once; no limit
}

// completeLimits fills in the defaults, and checks the rest.
func completeLimits(l *Limits) error {
	return errors.Join(
		orDefault("InterruptGrace", &l.InterruptGrace, 5*time.Second),
		orDefault("KillGrace", &l.KillGrace, 2*time.Second),
		orDefault("StartTimeout", &l.StartTimeout, time.Minute),
		orDefault("IdleTimeout", &l.IdleTimeout, 30*time.Minute),
		orDefault("SubagentSilence", &l.SubagentSilence, 2*time.Minute),
		orDefault("StuckAfter", &l.StuckAfter, 10*time.Minute),
		orDefault("Heartbeat", &l.Heartbeat, 5*time.Second),
		orDefault("ChangeLogRetention", &l.ChangeLogRetention, 72*time.Hour),
		orDefault("HistoryRetention", &l.HistoryRetention, 0),
		orDefault("MaxSessions", &l.MaxSessions, 64),
		orDefault("MaxTaskDepth", &l.MaxTaskDepth, 4),
		orDefault("MaxLineBytes", &l.MaxLineBytes, 64<<20),
		orDefault("MaxBodyBytes", &l.MaxBodyBytes, 4<<20),
		orDefault("SessionMemory", &l.SessionMemory, 0),
		orDefault("SessionProcesses", &l.SessionProcesses, 0),
		l.checkEnforceable(),
	)
}

func (l Limits) detachGrace() time.Duration {
	if l.DetachGrace == nil || !shims.CanOutlast {
		return 0
	}
	return max(*l.DetachGrace, 0)
}

func (l Limits) ofSessions() process.Limits {
	return process.Limits{Memory: l.SessionMemory, Processes: l.SessionProcesses}
}

func (l Limits) ofTrials() trial.Limits {
	return trial.Limits{Timeout: l.StartTimeout, KillGrace: l.KillGrace, MaxLine: l.MaxLineBytes}
}

func (l Limits) checkEnforceable() error {
	if !process.CanLimit && l.ofSessions() != (process.Limits{}) {
		return errors.New("session_memory and session_processes are enforced only on Linux: take them out")
	}
	return nil
}

func orDefault[T int | int64 | time.Duration](name string, limit *T, fallback T) error {
	*limit = cmp.Or(*limit, fallback)
	if *limit < 0 {
		return fmt.Errorf("the limit %s is %v, and must be positive", name, *limit)
	}
	return nil
}
