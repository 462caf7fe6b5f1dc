package chores

import "sync"

// background is what the runner has begun by itself. An agent's call may outlast the tree, and try to begin more.
type background struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// start leaves whatever comes after close to the next daemon.
func (b *background) start(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.running.Go(do)
	}
}

func (b *background) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.running.Wait()
}
