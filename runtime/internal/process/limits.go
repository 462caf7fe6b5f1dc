package process

import (
	"fmt"
	"time"
)

// limitInterval is the pause between two looks at what a provider and its descendants use.
const limitInterval = 250 * time.Millisecond

// Limits bound a provider and all its descendants together. Zero is no limit.
type Limits struct {
	Memory    int64 // in bytes
	Processes int
}

// enforceLimits kills without the grace, in which a runaway would only grow.
func (p *Process) enforceLimits() {
	for p.spec.Limits != (Limits{}) {
		select {
		case <-p.closed:
			return
		case <-time.After(limitInterval):
		}
		if excess := p.spec.Limits.excess(); excess != "" {
			p.watcher.Exceeded(excess)
			p.Hurry()
		}
	}
}

func (l Limits) excess() string {
	pids := ownDescendants()
	if l.Processes > 0 && len(pids) > l.Processes {
		return fmt.Sprintf("the session had %d processes, and limits.session_processes is %d", len(pids), l.Processes)
	}
	// The quick sum counts a shared page once for each process, and so can only clear the session.
	if l.Memory == 0 || sum(pids, residentMemory) <= l.Memory {
		return ""
	}
	if used := sum(pids, shareOfMemory); used > l.Memory {
		return fmt.Sprintf("the session used %d MiB of memory, and limits.session_memory is %d MiB", used>>20, l.Memory>>20)
	}
	return ""
}

func sum(pids []int, measure func(pid int) int64) (total int64) {
	for _, pid := range pids {
		total += measure(pid)
	}
	return total
}
