package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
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
	return errors.Join(err, checkPublicURL(c.PublicURL), checkProjects(c.Projects), c.Workers.check(), completeLimits(&c.Limits))
}

func checkPublicURL(text string) error {
	u, err := url.Parse(text)
	usable := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && !strings.ContainsAny(text, "?#")
	if text != "" && !usable {
		return errors.New(`public_url must be like "https://reeve.example.com", with no user, query or fragment`)
	}
	return nil
}
