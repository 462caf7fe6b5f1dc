package httpapi

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// This file is what a slow client can cost.

const (
	// bodyTimeout is how long a client may take to send a request's body.
	bodyTimeout = 30 * time.Second
	// stallLimit is how long it may leave a part of a reply unread. A stream can be resumed afterwards.
	stallLimit = 2 * time.Minute
	// maxHeld is the most of a reply that waits for it in memory.
	maxHeld = 512 << 10
	// maxAside is the most of all replies that waits on the disk. They take no more than half of what that has free.
	maxAside = 1 << 30
)

// timeBody covers the routes that read no body, and refusals. The server would wait without end for the rest of one, to discard it.
func timeBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // an embedder's writer may have none
		}
		next.ServeHTTP(w, r)
	})
}

// paced lets a handler be rid of a large reply at once, however slowly that is read.
func (s *server) paced(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := &pacedReply{ResponseWriter: w, dir: s.DataDir, aside: &s.aside}
		defer reply.discard()
		next.ServeHTTP(reply, r)
		if err := reply.drain(); err != nil {
			panic(http.ErrAbortHandler) // or a reply that was cut short would pass for whole
		}
	})
}

// pacedReply puts a large write in a file, from which it is sent at the next write or flush.
type pacedReply struct {
	http.ResponseWriter
	dir     string
	aside   *atomic.Int64 // the size of all backlogs
	backlog *os.File
	size    int64
}

func (p *pacedReply) Unwrap() http.ResponseWriter { return p.ResponseWriter }

func (p *pacedReply) Write(part []byte) (int, error) {
	if err := p.drain(); err != nil {
		return 0, err
	}
	if len(part) > maxHeld && p.putAside(part) {
		return len(part), nil
	}
	return deadlineWriter{p.ResponseWriter}.Write(part)
}

// putAside reports whether there was room. That there is none is no reason not to answer.
func (p *pacedReply) putAside(part []byte) (isAside bool) {
	file, err := os.CreateTemp(p.dir, "reply-")
	if err != nil {
		return false
	}
	_, free, _ := disk.Space(file.Name()) // what cannot be told is zero
	_ = os.Remove(file.Name())            // so that not even a crash leaves it, where an open file can be removed
	p.backlog = file
	p.size = int64(len(part))
	all := p.aside.Add(p.size)
	if all <= min(maxAside, free/2) {
		_, err = file.WriteAt(part, 0)
		isAside = err == nil
	}
	if !isAside {
		p.discard()
	}
	return isAside
}

func (p *pacedReply) drain() error {
	if p.backlog == nil {
		return nil
	}
	defer p.discard()
	_, err := io.Copy(deadlineWriter{p.ResponseWriter}, p.backlog)
	return err
}

func (p *pacedReply) discard() {
	if p.backlog != nil {
		_ = errors.Join(p.backlog.Close(), os.RemoveAll(p.backlog.Name())) // nothing rests on it
		p.aside.Add(-p.size)
		p.backlog = nil
	}
}

// FlushError is what an http.ResponseController calls.
func (p *pacedReply) FlushError() error {
	if err := p.drain(); err != nil {
		return err
	}
	return http.NewResponseController(p.ResponseWriter).Flush()
}

// deadlineWriter gives each write stallLimit.
type deadlineWriter struct{ to http.ResponseWriter }

func (w deadlineWriter) Write(part []byte) (int, error) {
	_ = http.NewResponseController(w.to).SetWriteDeadline(time.Now().Add(stallLimit)) // an embedder's writer may have none
	return w.to.Write(part)
}
