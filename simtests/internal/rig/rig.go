// Package rig runs the real reeve binary for tests, with a fresh home, an empty
// environment and the stub as its default provider. It never launches a coding client.
package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

// Patience is how long a test waits for anything. Reaching it is a failure, not a measurement.
const Patience = time.Minute

// Binary is the built program, once Main has begun.
var Binary string

// Main is the TestMain of a package that uses the rig.
func Main(m *testing.M) {
	stub.Init()
	dir, err := os.MkdirTemp("", "reeve-rig")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "reeve")
	build := exec.Command("go", slices.Concat([]string{"build", "-o", Binary}, buildFlags, []string{"github.com/reeve-runtime/reeve/cmd/reeve"})...)
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building reeve: %v\n%s", err, out))
	}
	// A daemon's PATH has only this folder and the system's own.
	if path, err := exec.LookPath("bwrap"); err == nil && filepath.Dir(path) != "/usr/bin" {
		Must(0, os.Symlink(path, filepath.Join(dir, "bwrap")))
	}
	m.Run()
}

// Daemon is a data directory, and the daemon on it while there is one.
type Daemon struct {
	*client.Client
	T          testing.TB
	Binary     string
	Home, Data string
	Env        []string
	URL, Token string
	process    *exec.Cmd
}

// New prepares a data directory with these lines of [limits], and starts nothing.
func New(tb testing.TB, limits ...string) *Daemon {
	DependOnSources(tb)
	home := tb.TempDir()
	d := &Daemon{T: tb, Binary: Binary, Home: home, Data: filepath.Join(home, "data")}
	d.Env = []string{
		"HOME=" + home, "REEVE_DATA=" + d.Data, "PATH=" + filepath.Dir(Binary) + ":/usr/bin:/bin", "TERM=xterm",
		fmt.Sprintf("GORACE=halt_on_error=1 atexit_sleep_ms=0 log_path=%q", filepath.Join(home, "race")), // a test's name may have a comma
	}
	config := fmt.Sprintf("default_provider = \"stub\"\n[providers.stub]\nprotocol = \"acp\"\ncommand = [%q, %q]\n"+
		"[limits]\nkill_grace = \"200ms\"\n%s\n", Must(os.Executable()), stub.Argument, strings.Join(limits, "\n"))
	d.Check(os.Mkdir(d.Data, 0o700))
	d.Check(os.WriteFile(filepath.Join(d.Data, "config.toml"), []byte(config), 0o600))
	tb.Cleanup(func() {
		if d.process != nil {
			d.Signal(os.Kill)
		}
		if len(d.Processes()) > 0 {
			d.Binary = Binary
			d.Check(d.Command("shutdown").Run()) // agents outlast their daemon
		}
		d.AwaitNoProcesses()
		for _, report := range Must(filepath.Glob(filepath.Join(home, "race.*"))) {
			tb.Errorf("%s", Must(os.ReadFile(report)))
		}
	})
	return d
}

// StubAs returns the lines of config that put the stub in the place of a built-in ACP provider, whose files it is then taken to read.
func StubAs(provider string) string {
	return fmt.Sprintf("[providers.%s]\ncommand = [%q, %q]", provider, Must(os.Executable()), stub.Argument)
}

// Start starts a daemon on a new data directory.
func Start(tb testing.TB, limits ...string) *Daemon {
	d := New(tb, limits...)
	d.Serve()
	return d
}

// Command returns a reeve command in the daemon's environment.
func (d *Daemon) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), d.Binary, args...)
	cmd.Env = d.Env
	cmd.Dir = d.Home
	return cmd
}

// Context ends when the test has run out of patience.
func (d *Daemon) Context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	d.T.Cleanup(cancel)
	return ctx
}

// Launch starts the daemon's process, at the address that it had before, if any.
func (d *Daemon) Launch() {
	log := Must(os.OpenFile(filepath.Join(d.Home, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer log.Close()
	d.Check(os.RemoveAll(filepath.Join(d.Data, "daemon.json")))
	address := "127.0.0.1:0"
	if d.URL != "" {
		address = strings.TrimPrefix(d.URL, "http://")
	}
	d.process = exec.Command(d.Binary, "serve", "--listen", address)
	d.process.Env = d.Env
	d.process.Stderr = log
	d.Check(d.process.Start())
}

// Serve starts the daemon, and waits until it serves.
func (d *Daemon) Serve() {
	d.Launch()
	d.Await("the daemon to serve", func() bool {
		_, err := os.Stat(filepath.Join(d.Data, "daemon.json"))
		return err == nil
	})
	var announced struct{ URL string }
	d.Check(json.Unmarshal(Must(os.ReadFile(filepath.Join(d.Data, "daemon.json"))), &announced))
	d.URL, d.Token = announced.URL, strings.TrimSpace(string(Must(os.ReadFile(filepath.Join(d.Data, "token")))))
	d.Client = client.New(d.URL, d.Token) // by the port, since every command uses the socket
	d.T.Cleanup(d.Close)
}

// Signal signals the daemon, and returns its exit status.
func (d *Daemon) Signal(signal os.Signal) int {
	d.Check(d.Process().Signal(signal))
	return d.Exited()
}

// Process returns the daemon's process.
func (d *Daemon) Process() *os.Process { return d.process.Process }

// Exited waits for the daemon to exit, and returns its status.
func (d *Daemon) Exited() int {
	process := d.process
	d.process = nil
	overdue := time.AfterFunc(Patience, func() { _ = process.Process.Kill() })
	defer overdue.Stop()
	_ = process.Wait() // the status says all
	return process.ProcessState.ExitCode()
}

// Processes lists what has inherited the daemon's home, but for the daemon itself.
func (d *Daemon) Processes() map[int]string { return ProcessesOf(d.Home, d.process) }

// AwaitNoProcesses waits until no shim, provider or descendant is left.
func (d *Daemon) AwaitNoProcesses() {
	d.T.Helper()
	d.Await("every process to end", func() bool { return len(d.Processes()) == 0 })
}

// Await polls a condition that no event announces.
func (d *Daemon) Await(what string, holds func() bool) {
	d.T.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.T.Fatalf("gave up waiting for %s\n%s", what, d.Log())
		}
	}
}

// Thread creates a thread for the stub.
func (d *Daemon) Thread() string {
	return Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: d.Home})).ID
}

// Project makes a directory in the home, and a thread there in a mode.
func (d *Daemon) Project(mode record.Mode, rules ...record.Rule) record.Thread {
	dir := filepath.Join(d.Home, "project")
	d.Check(os.MkdirAll(dir, 0o700))
	return Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "stub", Cwd: dir, Mode: mode, Rules: rules}))
}

// Prompt sends the stub a script, and returns the run's id.
func (d *Daemon) Prompt(thread, script string) string {
	return Must(d.Send(d.Context(), thread, record.Send{Prompt: script})).ID
}

// Finish sends a script, and returns its run once that has closed.
func (d *Daemon) Finish(thread, script string) record.Run {
	return Must(d.Wait(d.Context(), d.Prompt(thread, script))).(record.Run)
}

// Asked waits for a pending request on a thread, or for "" on any.
func (d *Daemon) Asked(thread string) record.Request { return d.Pending(thread, 1)[0] }

// Pending waits for a number of pending requests.
func (d *Daemon) Pending(thread string, count int) []record.Request {
	d.T.Helper()
	var view client.View
	for event, err := range d.Follow(d.Context(), thread, "") {
		d.Check(err)
		view.Apply(event)
		if pending := slices.DeleteFunc(view.State().Requests, record.Request.IsClosed); len(pending) >= count {
			return pending
		}
	}
	d.T.Fatal("gave up waiting for a request")
	return nil
}

// Check ends the test on an error.
func (d *Daemon) Check(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Fetch begins a GET with the token, and leaves its reply unread and uncompressed.
func (d *Daemon) Fetch(path string) *http.Response {
	request := Must(http.NewRequestWithContext(d.Context(), http.MethodGet, d.URL+path, nil))
	request.Header.Set("Authorization", "Bearer "+d.Token)
	request.Header.Set("Accept-Encoding", "identity")
	return Must(http.DefaultClient.Do(request))
}
