package shims

import (
	"net"
	"net/netip"
	"sync"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
	"github.com/reeve-runtime/reeve/runtime/internal/shimhost"
)

// CanOutlast says whether shims can go on without a daemon on this system.
const CanOutlast = false

// system has the shims, which here are goroutines.
type system struct{ running sync.Map } // of *goroutineShim, by session

type goroutineShim struct {
	host    *shimhost.Host // nil if it could not start
	started chan struct{}
	gone    chan struct{}
}

// markSuffixOf gives none, since a job object has no need of marks.
func markSuffixOf(datadir.Dir) string { return "" }

func (s *Shims) spawn(spec shimhost.Spec) (net.Conn, error) {
	ours, theirs := net.Pipe()
	g := &goroutineShim{started: make(chan struct{}), gone: make(chan struct{})}
	s.running.Store(spec.Open.Session, g)
	go func() {
		defer close(g.gone)
		g.host, _ = shimhost.Start(theirs, nil) // it fails only once the link is closed
		close(g.started)
		if g.host != nil {
			g.host.Wait()
			g.host.CloseLinks()
		}
	}()
	return ours, nil
}

// Dial fails, since a shim here has one link.
func (*Shims) Dial(string) (net.Conn, error) { return nil, errGone }

// IsRunning is as in actors.Shims.
func (*Shims) IsRunning(string) bool { return false }

// List is as in actors.Shims.
func (s *Shims) List() (sessions []string) {
	for session := range s.running.Range {
		sessions = append(sessions, session.(string))
	}
	return sessions
}

// Expired names none, since every lease is zero.
func (*Shims) Expired() []string { return nil }

// ForgetExpired likewise has none to forget.
func (*Shims) ForgetExpired([]string) []string { return nil }

// IsWithin reports false: an agent dies with the daemon whose directory it is.
func (*Shims) IsWithin() bool { return false }

// MadeUnix reports false: who has made a connection is not looked for here.
func (*Shims) MadeUnix(*net.UnixConn) bool { return false }

// MadeTCP reports false too.
func (*Shims) MadeTCP(_, _ netip.AddrPort) bool { return false }

func (s *Shims) sweep(session string, patience <-chan struct{}) error {
	found, isRunning := s.running.Load(session)
	if !isRunning {
		return nil
	}
	g := found.(*goroutineShim)
	<-g.started
	if g.host != nil {
		g.host.End(false)
		select {
		case <-g.gone:
		case <-patience:
			g.host.End(true)
		}
	}
	select {
	case <-g.gone:
		s.running.Delete(session)
		return nil
	case <-s.closed.Done():
		return s.closed.Err()
	}
}
