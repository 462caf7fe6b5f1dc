// Package launcher reaches the daemon of a data directory, starts or serves one where there is none, and shuts one down.
// It knows no command, and of records only whether any work is going on.
package launcher

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// DefaultAddress is where a daemon serves, unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7373"

// Launcher has no state, so any number may be at work on one data directory.
type Launcher struct {
	DataDir string          // or "" for the daemon at $REEVE_URL, or else the default directory's
	Console *term.Console   // for hints
	Cleanup context.Context // bounds the wait for a closing daemon's agents, which are then killed
}

// Reach finds the daemon, and makes sure that one is there: a killed daemon's pid may have been reused.
func (l Launcher) Reach(ctx context.Context) (*client.Client, error) {
	daemon, err := client.Find(l.DataDir)
	if err != nil {
		return nil, err
	}
	_, err = daemon.Providers(ctx)
	return daemon, err
}

// IsRemote reports whether the daemon is known by its URL, and not by its data directory.
func (l Launcher) IsRemote() bool { return l.DataDir == "" && os.Getenv("REEVE_URL") != "" }

// Directory returns the data directory.
func (l Launcher) Directory() (string, error) {
	if l.DataDir != "" {
		return l.DataDir, nil
	}
	return runtime.DefaultDataDir()
}

// Store returns the path of the data directory's store, if there is one.
func (l Launcher) Store() (string, error) {
	dir, err := l.Directory()
	if err != nil {
		return "", err
	}
	path := runtime.StoreFile(dir)
	_, err = os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no store at %s", path)
	}
	return path, err
}

// Config reads a configuration file. Only the default one may be missing.
func (l Launcher) Config(file string) (config runtime.Config, err error) {
	config.DataDir, err = l.Directory()
	if err != nil {
		return config, err
	}
	if file != "" {
		config.Settings, err = runtime.LoadSettings(file)
		return config, err
	}
	config.Settings, err = runtime.LoadSettings(filepath.Join(config.DataDir, "config.toml"))
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	return config, err
}

// Close returns once every process is gone, which a second signal hurries.
func (l Launcher) Close(daemon *runtime.Daemon) error {
	_ = daemon.Close(l.Cleanup) // the call below says how it went
	return daemon.Close(context.Background())
}
