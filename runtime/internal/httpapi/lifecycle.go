package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Operator is the daemon, as far as its own life goes.
type Operator interface {
	Status() (record.Daemon, error)
	Shutdown()
	// Drain keeps any earlier limit if timeout is zero.
	Drain(timeout time.Duration) error
	CancelDrain() error
	// Restart returns once the next program has passed its check.
	Restart(ctx context.Context) error
	// Collect deletes the threads that have expired, and compacts the store.
	Collect(ctx context.Context) (record.Collected, error)
}

func (s *server) lifecycleRoutes() {
	route(s, s.operation("GET /v1/status", "status", "Describe the daemon, and count what is live"), s.status)

	shutdown := s.operation("POST /v1/shutdown", "shutdown", "Begin to shut the daemon down")
	shutdown.DefaultStatus = http.StatusAccepted
	route(s, shutdown, s.shutdown)
	route(s, s.operation("DELETE /v1/shutdown", "cancel-drain", "Call a drain off"), func(context.Context, *struct{}) (*struct{}, error) {
		s.Logger.Info("asked to call a drain off")
		return nil, s.Operator.CancelDrain()
	})

	restart := s.operation("POST /v1/restart", "restart", "Replace the daemon with the program on the disk, and cut no turn")
	restart.DefaultStatus = http.StatusAccepted
	route(s, restart, func(ctx context.Context, _ *struct{}) (*struct{}, error) { return nil, s.Operator.Restart(ctx) })
}

func (s *server) status(context.Context, *struct{}) (*output[record.Daemon], error) {
	return give(s.Operator.Status())
}

type shutdownInput struct {
	Drain   bool   `query:"drain" doc:"Take no new work, and first let what is running finish."`
	Timeout string `query:"timeout" doc:"With drain, end what is left after this long, such as 10m."`
}

func (s *server) shutdown(_ context.Context, in *shutdownInput) (*struct{}, error) {
	timeout, err := time.ParseDuration(in.Timeout)
	switch {
	case in.Timeout != "" && !in.Drain:
		return nil, record.Invalid.Errorf("timeout goes only with drain=true")
	case in.Timeout != "" && (err != nil || timeout <= 0):
		return nil, record.Invalid.Errorf("timeout is %.100q, and must be a positive duration, such as 10m", in.Timeout)
	}
	s.Logger.Info("asked to shut down", "drain", in.Drain)
	if in.Drain {
		return nil, s.Operator.Drain(timeout)
	}
	s.Operator.Shutdown()
	return nil, nil
}
