//go:build linux || darwin

package shimhost

import (
	"errors"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/reeve-runtime/reeve/runtime/internal/memory"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

// Name is a shim's first argument. It does not say "reeve", so that killing the daemon by name spares the shims.
const Name = "agent-shim"

// The descriptors that a shim is started with, in this order.
const (
	firstLinkFD = 3 + iota
	listenerFD
)

// OneThread belongs in a shim's environment. A second thread for goroutines costs a wake-up on every frame, and
// memory that Go has already taken by the time that any code of ours could say so.
const OneThread = threadsVariable + "=1"

const threadsVariable = "GOMAXPROCS"

// A shim takes over here, and not in main, which spares it the memory that the rest of the program takes to initialize.
func init() {
	if len(os.Args) == 0 || os.Args[0] != Name {
		return
	}
	_ = os.Unsetenv(threadsVariable) // it is not for git
	runtime.MemProfileRate = 0
	_ = os.WriteFile("/proc/self/comm", []byte(Name), 0) // only for the look of ps, and only on Linux
	if err := run(); err != nil {
		os.Exit(1) // its daemon died first, or will say that the shim is gone
	}
	os.Exit(0)
}

func run() error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	firstFile := os.NewFile(firstLinkFD, "link")
	listenerFile := os.NewFile(listenerFD, "listener")
	first, firstErr := net.FileConn(firstFile)
	listener, listenerErr := net.FileListener(listenerFile)
	// Those have copies, which no provider inherits.
	if err := errors.Join(firstErr, listenerErr, firstFile.Close(), listenerFile.Close()); err != nil {
		return err
	}
	h, err := Start(first, listener)
	if err != nil {
		return err
	}
	go h.Accept(h.refusal)
	go memory.Manage(h.exited)
	go func() {
		<-signals
		h.End(false)
	}()
	expired := h.Wait()
	// A socket that stays says that its shim was killed, and has left processes to sweep up.
	defer h.CloseLinks()
	dir := h.spec.Dir
	session := h.spec.Open.Session
	if expired {
		return os.Rename(dir.ShimSocket(session), dir.ShimExpiry(session))
	}
	return os.Remove(dir.ShimSocket(session))
}

// refusal keeps agents from speaking as the daemon, which would let them answer their own requests.
func (h *Host) refusal(conn net.Conn) string {
	peer, err := process.PeerOf(conn.(*net.UnixConn))
	switch {
	case err != nil:
		return "it cannot tell who that is"
	case peer.UID != os.Geteuid():
		return "that runs as another user"
	case peer.IsAgent(strings.TrimPrefix(h.spec.Mark, h.spec.Open.Session)):
		return "that is one of the agents' own processes"
	}
	return ""
}
