package exit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// minCleanup is how long a command has to tidy up, however soon a second signal comes. timeout(1) sends each signal twice,
// to its child and to its process group, and the second would cancel the Stop that the first has asked for.
const minCleanup = time.Second

// OnSignals returns contexts that end with the first signal and with the second. A third is not caught.
func OnSignals() (first, second context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return endedBy(signals, func() { signal.Stop(signals) })
}

func endedBy(signals <-chan os.Signal, stopCatching func()) (first, second context.Context) {
	first, interrupt := context.WithCancelCause(context.Background())
	second, hurry := context.WithCancel(context.Background())
	go func() {
		if <-signals == os.Interrupt {
			interrupt(ErrCtrlC)
		}
		interrupt(nil)
		earliest := time.After(minCleanup)
		<-signals
		stopCatching()
		<-earliest
		hurry()
	}()
	return first, second
}

// OnHangUp returns a context that also ends with SIGHUP, for a command that still has something to print then.
// A terminal that closes may send several, so all are caught. Under nohup none is.
func OnHangUp(ctx context.Context) context.Context {
	if signal.Ignored(syscall.SIGHUP) {
		return ctx
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		<-signals
		end(ErrHungUp)
	}()
	return ctx
}

// WhyEnded says which of a timeout and a signal has ended a context.
func WhyEnded(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, ErrTimedOut) || errors.Is(cause, ErrHungUp) {
		return cause
	}
	return ErrInterrupted
}

// WithTimeout returns a context that ends with ErrTimedOut after a while, unless that is zero.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", ErrTimedOut, timeout))
}
