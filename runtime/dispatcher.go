package runtime

import "github.com/asynkron/protoactor-go/actor"

const (
	// standingGoroutines is how many goroutines wait to run actors.
	standingGoroutines = 4
	// throughput is how many messages an actor takes before it yields, as by protoactor's default.
	throughput = 300
)

// dispatcher runs an actor on a goroutine that is waiting, or else on a new one. By default
// each waking gets a new one, and growing its stack again costs about as much as the actor's work.
type dispatcher struct {
	work   chan func()
	closed chan struct{}
}

func startDispatcher() dispatcher {
	d := dispatcher{work: make(chan func()), closed: make(chan struct{})}
	for range standingGoroutines {
		go func() {
			for {
				select {
				case run := <-d.work:
					run()
				case <-d.closed:
					return
				}
			}
		}()
	}
	return d
}

func (d dispatcher) close() error {
	close(d.closed)
	return nil
}

func (d dispatcher) options(string) []actor.PropsOption {
	return []actor.PropsOption{actor.WithDispatcher(d)}
}

// Schedule implements actor.Dispatcher.
func (d dispatcher) Schedule(run func()) {
	select {
	case d.work <- run:
	default:
		go run()
	}
}

// Throughput implements actor.Dispatcher.
func (dispatcher) Throughput() int { return throughput }
