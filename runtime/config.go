package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/shims"
)

// Config is how a daemon is set up. Every field is optional.
type Config struct {
	// DataDir holds the store and the token. The default is [DefaultDataDir].
	DataDir string
	// Listen is the address to serve on. The default is a free port on 127.0.0.1.
	Listen string
	Settings
	// HoldQueues leaves the runs and wakes that an earlier daemon left until their family is
	// next given a command. It is for a daemon that will not last long enough to finish them.
	HoldQueues bool
	// onlyToClose is for EndDetached.
	onlyToClose bool
	// Restartable lets the API replace this process with the program that is then on the disk, started with the
	// same arguments. That is first run beside it, as a check, and exits within Open. Windows cannot do this.
	Restartable bool
	// Logger gets ids and causes, never tokens or prompts. The default discards them.
	Logger *slog.Logger
	// Registerer, if set, also gets Reeve's own series, which /metrics serves.
	Registerer prometheus.Registerer
}

// Settings are what a configuration file holds; see [LoadSettings].
type Settings struct {
	// DefaultProvider is for threads that name none. Without it, the first that is installed is used, else the demo.
	DefaultProvider string
	// PublicURL is where a reverse proxy serves the daemon. It is used in links, and its host is
	// accepted in a request's Host. [Open] drops a final slash.
	PublicURL string
	// Providers adds providers, or changes the built-in ones of the same name.
	Providers map[string]Provider
	Projects  []Project
	Notify    []Notifier
	Limits    Limits
	Workers   Workers
	Worker    Worker
}

// Workers says how a daemon lets other machines run its agents.
type Workers struct {
	// Listen is the host and port that workers dial. Without it, nothing listens.
	Listen string
	// Advertise is what join strings have in its place. The default is Listen, with this machine's name for a host such as 0.0.0.0.
	Advertise string
}

var errNoListen = errors.New(`[workers] needs listen, such as "0.0.0.0:7374"`)

func (w Workers) check() error {
	switch {
	case w == Workers{}:
		return nil
	case w.Listen == "":
		return errNoListen
	}
	if err := hub.CheckAddress(w.Listen, true); err != nil {
		return fmt.Errorf("workers.listen: %w", err)
	}
	if err := hub.CheckAddress(w.Advertise, false); err != nil && w.Advertise != "" {
		return fmt.Errorf("workers.advertise: %w", err)
	}
	return nil
}

// Worker says what this machine offers, when it is one; see [RunWorker].
type Worker struct {
	Labels []string
	// MaxMode is the widest mode that it accepts. The default is any.
	MaxMode record.Mode
}

// Provider says how to run a coding agent.
type Provider struct {
	// Protocol is "acp", "claude", "codex" or "pi". A built-in provider needs none.
	Protocol string
	// Command is the program and its arguments. For a built-in provider, Reeve adds its own.
	Command []string
	// Args come after all other arguments.
	Args []string
	// Env is added to the daemon's environment, less every REEVE_ variable.
	Env map[string]string
	// Model and Mode are the defaults for new threads.
	Model string
	Mode  record.Mode
	// Writable are the files and folders that it may also write when it is confined. Hosts are those that it may also reach from a sandbox.
	Writable []string
	Hosts    []string
}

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

func (l Limits) detachGrace() time.Duration {
	if l.DetachGrace == nil || !shims.CanOutlast {
		return 0
	}
	return max(*l.DetachGrace, 0)
}

// DefaultDataDir returns $REEVE_DATA, or else reeve in the user's state directory.
func DefaultDataDir() (string, error) {
	dir, err := datadir.Default()
	return string(dir), err
}

// complete fills in the defaults.
func (c *Config) complete() (err error) {
	if c.DataDir == "" {
		c.DataDir, err = DefaultDataDir()
		if err != nil {
			return err
		}
	}
	c.DataDir, err = filepath.Abs(c.DataDir)
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:0")
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.PublicURL = strings.TrimRight(c.PublicURL, "/")
	l := &c.Limits
	return errors.Join(err, checkPublicURL(c.PublicURL), checkProjects(c.Projects), c.Workers.check(),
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

func (l Limits) ofSessions() process.Limits {
	return process.Limits{Memory: l.SessionMemory, Processes: l.SessionProcesses}
}

func (l Limits) checkEnforceable() error {
	if !process.CanLimit && l.ofSessions() != (process.Limits{}) {
		return errors.New("session_memory and session_processes are enforced only on Linux: take them out")
	}
	return nil
}

func checkPublicURL(text string) error {
	u, err := url.Parse(text)
	usable := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "?#")
	if text != "" && !usable {
		return errors.New(`public_url must be like "https://reeve.example.com", with no user, query or fragment`)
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
