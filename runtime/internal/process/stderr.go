package process

import (
	"strings"
	"sync"
)

// stderrTail is how much of the end of a provider's stderr is kept, in bytes.
const stderrTail = 4 << 10

// tail keeps the end of what is written to it.
type tail struct {
	mu  sync.Mutex
	end []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// In place, so that a flood makes no work for the collector, which every session shares.
	fresh := p[max(0, len(p)-stderrTail):]
	kept := t.end[max(0, len(t.end)+len(fresh)-stderrTail):]
	t.end = append(append(t.end[:0], kept...), fresh...)
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.end), "")
}
