//go:build linux || windows

package process

import (
	"strconv"
	"testing"
	"time"
)

const patience = 20 * time.Second

// watched is a provider under a shim, and what it has done.
type watched struct {
	*Process
	t      *testing.T
	pid    chan int
	lines  chan string
	exited chan string
	gone   chan struct{}
	stingy bool // returns no credit
}

func (w *watched) Started(pid int)      { w.pid <- pid }
func (w *watched) Exited(reason string) { w.exited <- reason }
func (*watched) Exceeded(string)        {}
func (w *watched) Gone()                { close(w.gone) }

func (w *watched) Read(lines [][]byte) {
	for _, line := range lines {
		w.lines <- string(line)
	}
	if !w.stingy {
		w.Credit()
	}
}

func newWatched(t *testing.T) *watched {
	return &watched{t: t, pid: make(chan int, 1), lines: make(chan string, 100_000), exited: make(chan string, 1), gone: make(chan struct{})}
}

func start(t *testing.T, spec Spec) *watched {
	w := newWatched(t)
	w.start(spec)
	return w
}

func (w *watched) start(spec Spec) {
	var err error
	w.Process, err = Start(spec, w)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		w.Close()
		next(w.t, w.gone)
	})
	w.Credit()
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func (w *watched) nextPID() int {
	w.t.Helper()
	pid, err := strconv.Atoi(next(w.t, w.lines))
	if err != nil {
		w.t.Fatal(err)
	}
	return pid
}
