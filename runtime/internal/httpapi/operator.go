package httpapi

import (
	"context"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

const (
	// maxStall is how long a commit may wait for the disk before the daemon is unhealthy.
	maxStall = 10 * time.Second
	// backupTimeout is how long a client may take to read a backup.
	backupTimeout = time.Hour

	binaryType = "application/octet-stream"
)

func (s *server) operatorRoutes(mux *http.ServeMux) {
	mux.Handle("GET /metrics", s.Scrape)
	mux.HandleFunc("GET /healthz", s.health)

	backup := needing(record.ScopeAdmin, s.operation("GET /v1/backup", "backup", "Get a consistent copy of the store"))
	backup.Responses["200"] = s.response("The store's file", binaryType, []byte{})
	route(s, backup, s.backup)

	collect := s.operation("POST /v1/gc", "gc", "Delete the threads that are past history_retention, and compact the store")
	route(s, collect, func(ctx context.Context, _ *struct{}) (*output[record.Collected], error) {
		return give(s.Operator.Collect(ctx))
	})

	profile := needing(record.ScopeAdmin, s.operation("GET /v1/debug/pprof/{name}", "profile", "Get one of Go's profiles"))
	profile.Responses["200"] = s.response("The profile", binaryType, []byte{})
	route(s, profile, s.profile)
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) {
	select {
	case <-s.Stopped:
		s.writeProblem(w, desk.ErrStopped)
		return
	default:
	}
	if s.Store.Failure() != nil {
		s.writeProblem(w, record.Unavailable.Errorf("the store has failed: the log says why"))
		return
	}
	if stalled := s.Metrics.Stalled(); stalled > maxStall {
		s.writeProblem(w, record.Unavailable.Errorf("a commit has been waiting for the disk for %s", stalled.Round(time.Second)))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("ok\n"))
}

func (s *server) backup(ctx context.Context, _ *struct{}) (*huma.StreamResponse, error) {
	backup, size, err := s.Store.Backup(ctx)
	if err != nil {
		return nil, record.Unavailable.Errorf("the store could not be copied to the daemon's temporary directory: %v", err)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer backup.Close()
		_, w := humago.Unwrap(ctx)
		ctx.SetHeader("Content-Type", binaryType)
		ctx.SetHeader("Content-Length", strconv.FormatInt(size, 10))
		defer time.AfterFunc(backupTimeout, func() { _ = backup.Close() }).Stop()
		_, _ = io.Copy(w, backup) // the client can tell from the length
	}}, nil
}

type profileInput struct {
	Name    string `path:"name" enum:"profile,heap,allocs,goroutine,threadcreate" doc:"profile is the CPU's."`
	Seconds int    `query:"seconds" default:"30" minimum:"1" maximum:"300" doc:"How long the CPU is sampled."`
	Debug   int    `query:"debug" minimum:"0" maximum:"2" doc:"Above 0, the profile is text."`
	GC      bool   `query:"gc" doc:"Collect garbage first. The heap's profile is as of the last collection."`
}

// profile does without net/http/pprof, which would also serve them, with no token, on an embedder's default mux.
func (s *server) profile(_ context.Context, in *profileInput) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		ctx.SetHeader("Content-Type", binaryType)
		if in.GC {
			runtime.GC()
		}
		if named := pprof.Lookup(in.Name); named != nil {
			_ = named.WriteTo(w, in.Debug) // it fails only if the client has gone
		} else if err := pprof.StartCPUProfile(w); err != nil {
			s.writeProblem(w, record.Unavailable.Errorf("%v", err))
		} else {
			defer pprof.StopCPUProfile()
			select {
			case <-time.After(time.Duration(in.Seconds) * time.Second):
			case <-ctx.Context().Done():
			}
		}
	}}, nil
}
