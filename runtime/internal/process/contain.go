package process

import (
	"errors"
	"fmt"
	"hash/fnv"
	"time"
)

// sweepInterval is the pause between rounds of killing, which a forking process
// can outrun once, and between looks at anything whose end no event announces.
const sweepInterval = 10 * time.Millisecond

var errClosedFirst = errors.New("the session was closed first")

// tree is one system's hold on a provider and all its descendants.
type tree interface {
	// tryLock takes the thread's lock, unless another has it.
	tryLock() (isBusy bool, _ error)
	start() (pid int, err error)
	// wait says how the provider exited, and returns once every descendant is dead too.
	wait(exited func(how string))
	// ask tells every process to end, and kill makes it.
	ask()
	kill()
	// close lets go of the lock.
	close()
}

// contain runs a provider, and returns once it and all its descendants are dead.
func contain(t tree, grace time.Duration, closed, hurried <-chan struct{}, report func(status)) {
	if err := awaitLock(t, closed); err != nil {
		report(notStarted(fmt.Errorf("locking the thread: %w", err)))
		return
	}
	pid, err := t.start()
	if err != nil {
		report(notStarted(err))
		return
	}
	report(status{PID: pid})
	exited, dead := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(dead)
		t.wait(func(how string) {
			report(status{Error: how})
			close(exited)
		})
	}()
	select {
	case <-closed:
	case <-exited:
	}

	t.ask()
	select {
	case <-dead:
		return
	case <-hurried:
	case <-time.After(grace):
	}
	for {
		t.kill()
		select {
		case <-dead:
			return
		case <-time.After(sweepInterval):
		}
	}
}

// awaitLock polls, since a call that waits could not be given up.
func awaitLock(t tree, closed <-chan struct{}) error {
	for {
		isBusy, err := t.tryLock()
		if !isBusy {
			return err
		}
		select {
		case <-closed:
			return errClosedFirst
		case <-time.After(sweepInterval):
		}
	}
}

func notStarted(err error) status { return status{Error: "could not be started: " + err.Error()} }

// lockOffset is the byte of the lock file that stands for a name. One empty
// file then serves every thread, and none has to be cleaned up.
func lockOffset(name string) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	return int64(hash.Sum64() >> 2)
}
