package httpapi

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
)

func TestHealthFailsWhileACommitIsStalledOrNoneCanBeMade(t *testing.T) {
	now, commit := time.Now(), &journal.Commit{}
	store, err := persistence.Open(filepath.Join(t.TempDir(), "reeve.db"), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	s := &server{Config: Config{Clerk: &clerk.Clerk{Desk: &desk.Desk{Store: store}}, Metrics: metrics.New(metrics.Config{Now: func() time.Time { return now }}, record.State{})}}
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
	_ = store.Close()
	expect(http.StatusServiceUnavailable)
}
