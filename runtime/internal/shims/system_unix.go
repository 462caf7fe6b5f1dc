//go:build linux || darwin

package shims

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
)

// CanOutlast says whether shims can go on without a daemon on this system.
const CanOutlast = true

// system has the shims that this daemon has started, and so must reap.
type system struct{ children sync.Map } // of *exec.Cmd, by session

// markSuffixOf goes by the directory's inode, which stays when it is moved, and differs in a copy.
func markSuffixOf(dir datadir.Dir) string {
	var info syscall.Stat_t
	_ = syscall.Stat(string(dir), &info) // one that is not there has no shims
	return fmt.Sprintf("@%x-%x", info.Dev, info.Ino)
}

// spawn makes the socket first, so that no process is ever without the file by which it is found.
func (s *Shims) spawn(spec shimhost.Spec) (net.Conn, error) {
	session := spec.Open.Session
	listener, err := s.listen(session)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	cmd := &exec.Cmd{
		Path: process.Self, Args: []string{shimhost.Name, session}, Dir: "/",
		Env: append(slices.Clip(spec.Recipe.Env), process.ShimMark(spec.Mark), shimhost.OneThread),
		// It has none of the daemon's own streams, which whatever started the daemon may be waiting on.
		ExtraFiles: []*os.File{theirs, listener},
		// In a session of its own, it is spared the Ctrl-C that is meant for the daemon.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.children.Store(session, cmd)
	return net.FileConn(ours)
}

func socketPair() (ours, theirs *os.File, _ error) {
	syscall.ForkLock.RLock() // macOS cannot make them close-on-exec from the start
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "link"), os.NewFile(uintptr(pair[1]), "link"), nil
}

func (s *Shims) listen(session string) (*os.File, error) {
	if err := os.MkdirAll(s.Dir.Shims(), 0o700); err != nil {
		return nil, err
	}
	listener, err := datadir.Listen(s.Dir.ShimSocket(session))
	if err != nil {
		return nil, err
	}
	file, err := listener.File()
	return file, errors.Join(err, listener.Close())
}

// Dial returns the stream of a new link to a shim.
func (s *Shims) Dial(session string) (net.Conn, error) {
	stream, err := datadir.Dial(context.Background(), s.Dir.ShimSocket(session))
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fs.ErrNotExist) {
		return nil, errGone
	}
	return stream, err
}

// IsRunning is as in actors.Shims.
func (s *Shims) IsRunning(session string) bool {
	stream, err := s.Dial(session)
	if err == nil {
		_ = stream.Close()
	}
	return !errors.Is(err, errGone)
}

// List is as in actors.Shims.
func (s *Shims) List() []string { return s.named(datadir.SocketSuffix) }

// Expired names the sessions whose leases have run out.
func (s *Shims) Expired() []string { return s.named(datadir.ExpirySuffix) }

// ForgetExpired takes sessions off that list, and returns those that were on it.
func (s *Shims) ForgetExpired(sessions []string) (forgotten []string) {
	for _, session := range s.Expired() {
		if !slices.Contains(sessions, session) {
			continue
		}
		if err := os.Remove(s.Dir.ShimExpiry(session)); err == nil {
			forgotten = append(forgotten, session)
		}
	}
	return forgotten
}

func (s *Shims) named(suffix string) (sessions []string) {
	entries, _ := os.ReadDir(s.Dir.Shims()) // there is none before the first shim
	for _, entry := range entries {
		if session, has := strings.CutSuffix(entry.Name(), suffix); has {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// IsWithin reports whether this very process is one of these shims' agents.
func (s *Shims) IsWithin() bool { return process.IsAgent(os.Getpid(), s.markSuffix) }

// MadeUnix reports whether a connection is from one of these shims' agents, or may be.
func (s *Shims) MadeUnix(conn *net.UnixConn) bool {
	if len(s.List()) == 0 {
		return false
	}
	peer, err := process.PeerOf(conn)
	return err != nil || peer.IsAgent(s.markSuffix)
}

// MadeTCP is the same for a connection that has these ends.
func (s *Shims) MadeTCP(local, remote netip.AddrPort) bool {
	return len(s.List()) > 0 && process.IsAgentsConnection(local, remote, s.markSuffix)
}

// sweep looks through the system's processes only if the shim has not said, by removing its socket, that they are dead.
func (s *Shims) sweep(session string, patience <-chan struct{}) error {
	socket := s.Dir.ShimSocket(session)
	child, isOurs := s.children.LoadAndDelete(session)
	_, err := os.Lstat(socket)
	// Someone else may have removed it.
	if err == nil || isOurs && !process.ExitsSoon(child.(*exec.Cmd).Process.Pid) {
		if err := process.Sweep(s.closed, session+s.markSuffix, patience); err != nil {
			return err
		}
	}
	if isOurs {
		_ = child.(*exec.Cmd).Wait() // it is dead, however that came
	}
	return errors.Join(scratch.Remove(s.Dir.Scratch(session)), os.RemoveAll(socket))
}
