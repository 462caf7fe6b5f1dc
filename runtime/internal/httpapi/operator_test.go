package httpapi

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
)

func TestHealthFailsWhileACommitIsStalled(t *testing.T) {
	now, commit := time.Now(), &journal.Commit{}
	s := &server{Config: Config{Clerk: &clerk.Clerk{}, Metrics: metrics.New(metrics.Config{Now: func() time.Time { return now }}, record.State{})}}
	expect := func(want int) {
		t.Helper()
		reply := httptest.NewRecorder()
		s.health(reply, nil)
		if reply.Code != want {
			t.Errorf("got %d %s, want %d", reply.Code, reply.Body, want)
		}
	}
	s.Metrics.Committing(commit)
	expect(http.StatusOK)
	now = now.Add(maxStall + time.Second)
	expect(http.StatusServiceUnavailable)
	s.Metrics.Committed(commit)
	expect(http.StatusOK)
}
