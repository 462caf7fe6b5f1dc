package launcher

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestADrainOutlastsALostLink(t *testing.T) {
	const links = 3
	var opened atomic.Int32
	daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			w.WriteHeader(http.StatusAccepted)
		case opened.Add(1) > links:
			panic(http.ErrAbortHandler)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "event: live\ndata: {}\n\n")
		}
	}))
	defer daemon.Close()
	err := Launcher{}.askAndFollow(t.Context(), client.New(daemon.URL, "token"), Shutdown{Drain: true})
	if err != nil || opened.Load() <= links {
		t.Errorf("it returned %v at link %d, while the daemon still answered", err, opened.Load())
	}
}
