package e2e

import (
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// relay stands between a worker and its daemon, and counts what passes.
type relay struct {
	down, up atomic.Int64

	mu    sync.Mutex
	isCut bool
	open  []net.Conn
	// cutAfter, if it is positive, cuts it once that much has gone down.
	cutAfter atomic.Int64
}

// relayFor changes the worker's join string.
func relayFor(w *rig.Worker) *relay {
	r, join := &relay{}, rig.Must(url.Parse(w.Join))
	listener, daemon := rig.Must(net.Listen("tcp", "127.0.0.1:0")), join.Host
	join.Host = listener.Addr().String()
	w.Join = join.String()
	w.T.Cleanup(func() {
		_ = listener.Close()
		r.cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			r.carry(near, daemon)
		}
	}()
	return r
}

func (r *relay) carry(near net.Conn, daemon string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isCut {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", daemon)
	if err != nil {
		_ = near.Close()
		return
	}
	r.open = append(r.open, near, far)
	go r.copy(near, far, &r.down)
	go r.copy(far, near, &r.up)
}

func (r *relay) copy(to, from net.Conn, count *atomic.Int64) {
	defer to.Close()
	_, _ = io.Copy(writerFunc(func(data []byte) (int, error) {
		count.Add(int64(len(data)))
		if limit := r.cutAfter.Load(); limit > 0 && r.down.Load() > limit {
			r.cut()
		}
		return to.Write(data)
	}), from)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isCut = true
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.open = nil
}

func (r *relay) mend() {
	r.cutAfter.Store(0)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isCut = false
}
