// Package service has the system's service manager run the daemon or a worker, for one user: systemd on Linux, and launchd on macOS.
// It owns the service's file, and does not know whether what that runs is up.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// commandTimeout is well above the time that the manager gives the daemon to stop.
const commandTimeout = time.Minute

// Role is what a service runs. It is the service's name too.
type Role string

// A machine can have one service of each.
const (
	Daemon Role = "reeve"
	Worker Role = "reeve-worker"
)

// command is what follows the program.
func (r Role) command() []string {
	if r == Worker {
		return []string{"worker", "run"}
	}
	return []string{"serve"}
}

func (r Role) byHand() string {
	return fmt.Sprintf("have the system run 'reeve %s' when you log in", strings.Join(r.command(), " "))
}

// Spec says how it is to be run.
type Spec struct {
	Program, DataDir string
	Flags            []string // of serve, or of worker run
	Path, Home       string
}

// Manager is one system's, for one service.
type Manager struct {
	File    string // that defines the service
	role    Role
	tool    string // that the commands need
	define  func(Role, Spec) string
	dataDir func(definition string) string
	// Each of these is a list of commands.
	load, start, unload, forget [][]string
}

// ForUser returns this system's manager, for whoever runs the program.
func ForUser(role Role) (Manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Manager{}, err
	}
	return For(runtime.GOOS, home, role)
}

// For returns the manager of a system, as GOOS names it.
func For(system, home string, role Role) (Manager, error) {
	name := string(role)
	switch system {
	case "linux":
		config := os.Getenv("XDG_CONFIG_HOME")
		if !filepath.IsAbs(config) {
			config = filepath.Join(home, ".config")
		}
		systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
		return Manager{
			File: filepath.Join(config, "systemd", "user", name+".service"), role: role, tool: "systemctl", define: defineUnit, dataDir: dataDirOfUnit,
			load:   [][]string{systemctl("daemon-reload"), systemctl("enable", name+".service")},
			start:  [][]string{systemctl("start", name+".service")},
			unload: [][]string{systemctl("disable", "--now", name+".service")},
			forget: [][]string{systemctl("daemon-reload")},
		}, nil
	case "darwin":
		file := filepath.Join(home, "Library", "LaunchAgents", name+".plist")
		domain := fmt.Sprint("gui/", os.Getuid())
		// launchd reads the file only as it loads it, which also starts it. Unloading one that is not loaded fails.
		bootout := []string{"sh", "-c", `launchctl bootout "$0" 2>/dev/null || ! launchctl print "$0" >/dev/null 2>&1`, domain + "/" + name}
		return Manager{
			File: file, role: role, tool: "launchctl", define: definePlist, dataDir: dataDirOfPlist,
			start:  [][]string{bootout, {"launchctl", "bootstrap", domain, file}},
			unload: [][]string{bootout},
		}, nil
	}
	return Manager{}, fmt.Errorf("there is no service for %s: %s", system, role.byHand())
}

// Define returns the text of File.
func (m Manager) Define(spec Spec) (string, error) {
	for _, text := range append([]string{spec.Program, spec.DataDir, spec.Path, spec.Home}, spec.Flags...) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return "", fmt.Errorf("%q has a character that a service's file cannot hold", text)
		}
	}
	if m.tool == "systemctl" && strings.ContainsAny(spec.Program, `"'\`) {
		return "", fmt.Errorf("systemd runs no program whose path has a quote or a backslash: move %s, or run this by a link to it", spec.Program)
	}
	return m.define(m.role, spec), nil
}

// Install writes File, and has the service start at each login.
func (m Manager) Install(ctx context.Context, definition string) error {
	if _, err := exec.LookPath(m.tool); err != nil {
		return fmt.Errorf("there is no %s on PATH, so nothing is installed: %s", m.tool, m.role.byHand())
	}
	if err := os.MkdirAll(filepath.Dir(m.File), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(m.File, []byte(definition), 0o600); err != nil {
		return err
	}
	if err := run(ctx, m.load); err != nil {
		return fmt.Errorf("%s is written, but %w", m.File, err)
	}
	return nil
}

// Start is for when what it runs is not running.
func (m Manager) Start(ctx context.Context) error { return run(ctx, m.start) }

// Serves reports whether the service is installed, for this data directory.
func (m Manager) Serves(dataDir string) bool { return m.DataDir() == dataDir }

// DataDir returns the data directory of the installed service, or "" if there is none or its file does not say.
func (m Manager) DataDir() string {
	definition, _ := os.ReadFile(m.File) // if it cannot be read, it serves none
	return m.dataDir(string(definition))
}

func dataDirOfUnit(definition string) string {
	quoted := capture(`(?m)^ExecStart=.*? "--data" "((?:[^"\\]|\\.)*)"`, definition)
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, "%%", "%", "$$", "$").Replace(quoted)
}

func dataDirOfPlist(definition string) string {
	return html.UnescapeString(capture(`<string>--data</string>\s*<string>([^<]*)</string>`, definition))
}

func capture(pattern, text string) string {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// Uninstall stops the service, and removes File. It reports whether there was one.
func (m Manager) Uninstall(ctx context.Context) (was bool, _ error) {
	if _, err := os.Lstat(m.File); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	// The file goes even if the manager cannot be reached, as after an install that failed for that reason.
	unloadErr := run(ctx, m.unload)
	if err := os.Remove(m.File); err != nil {
		return true, errors.Join(unloadErr, err)
	}
	if unloadErr != nil {
		return true, fmt.Errorf("%s is removed, but the service may still run: %w", m.File, unloadErr)
	}
	return true, run(ctx, m.forget)
}

func run(ctx context.Context, commands [][]string) error {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	for _, words := range commands {
		if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("'%s' failed: %w\n%s", strings.Join(words, " "), err, bytes.TrimSpace(output))
		}
	}
	return nil
}
