package shimhost

import (
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// loginInterval is how soon a login that has been renewed, inside or outside, reaches the other.
const loginInterval = time.Second

// logins are a confined provider's private copies.
type logins struct {
	mu  sync.Mutex
	all []*scratch.Login
}

func (l *logins) keepInStep(all []*scratch.Login, until <-chan struct{}) {
	l.mu.Lock()
	l.all = all
	l.mu.Unlock()
	for len(all) > 0 {
		select {
		case <-until:
			return
		case <-time.After(loginInterval):
			l.sync()
		}
	}
}

func (l *logins) sync() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, login := range l.all {
		_ = login.Sync() // the next round tries again
	}
}
