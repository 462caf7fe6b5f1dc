package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// StartWithWorkers is Start for a daemon that listens for them, on a port of loopback that it keeps through a restart.
func StartWithWorkers(tb testing.TB, limits ...string) *Daemon {
	return Start(tb, append(limits, fmt.Sprintf("[workers]\nlisten = %q", FreeAddress()))...)
}

// FreeAddress returns one on loopback that nothing listens on. Its host is its own, so that no other test's connection takes the port.
func FreeAddress() string {
	host := "127.0.0.1" // other systems have no other
	if runtime.GOOS == "linux" {
		random := make([]byte, 2)
		rand.Read(random)
		host = fmt.Sprintf("127.%d.%d.1", 1+random[0]%254, random[1])
	}
	listener := Must(new(net.ListenConfig).Listen(context.Background(), "tcp", host+":0"))
	defer listener.Close()
	return listener.Addr().String()
}

// Worker is another machine: a home and a data directory of its own, and 'reeve worker run' while that runs. It has no Client.
type Worker struct {
	*Daemon
	Name, Join string
	daemon     *Daemon
}

// NewWorker adds one, which has these lines of [limits], and starts nothing.
func (d *Daemon) NewWorker(name string, limits ...string) *Worker {
	return &Worker{Daemon: New(d.T, limits...), Name: name, Join: Must(d.AddWorker(d.Context(), name)).Join, daemon: d}
}

// StartWorker adds one, and waits until it has joined.
func (d *Daemon) StartWorker(name string, limits ...string) *Worker {
	w := d.NewWorker(name, limits...)
	w.Serve()
	return w
}

// Launch starts its process. The words of a command, such as one that enters a namespace, may come before Reeve's.
func (w *Worker) Launch(before ...string) {
	log := Must(os.OpenFile(filepath.Join(w.Home, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	defer log.Close()
	words := slices.Concat(before, []string{w.Binary, "worker", "run"})
	w.process = exec.Command(words[0], words[1:]...)
	w.process.Env = append([]string{"REEVE_JOIN=" + w.Join}, w.Env...)
	w.process.Stderr = log
	w.Check(w.process.Start())
}

// Serve starts it, and waits until it has joined afresh.
func (w *Worker) Serve() {
	w.T.Helper()
	before := w.Record().Since
	w.Launch()
	w.Await("the worker to join", func() bool {
		now := w.Record()
		return now.Status != record.Away && now.Since.After(before)
	})
}

// Record is the worker as its daemon has it.
func (w *Worker) Record() record.Worker { return Must(w.daemon.Worker(w.Context(), w.Name)) }

// AwaitStatus waits until its daemon gives it one.
func (w *Worker) AwaitStatus(status record.Status) {
	w.T.Helper()
	w.Await("the worker to be "+string(status), func() bool { return w.Record().Status == status })
}

// Thread creates one for the stub, in the worker's home.
func (w *Worker) Thread() string {
	create := record.CreateThread{Provider: "stub", Cwd: w.Home, Placement: record.Placement{Worker: w.Name}}
	return Must(w.daemon.CreateThread(w.Context(), create)).ID
}
