package client_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestFollowResumesAfterEachWayOfLosingTheLink(t *testing.T) {
	connections := []struct {
		resumes, sends string
		hangs          bool
	}{
		{resumes: "", sends: "id: 1\nevent: snapshot\ndata: {}\n\nid: 2\nevent: change\ndata: {}\n"}, // cut within an event
		{resumes: "1", sends: "event: ping\ndata: {\"interval_ms\":1}\n\n: note\r\nid: 2\r\nevent: change\r\ndata: {}\r\n\r\n", hangs: true},
		{resumes: "2", sends: "event: novelty\ndata: 7\n\nevent: live\ndata: {}\n\n"},
	}
	var attempts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := int(attempts.Add(1)) - 1
		if n >= len(connections) {
			http.Error(w, `{"code":"unauthorized","detail":"no"}`, http.StatusUnauthorized)
			return
		}
		if got := r.Header.Get("Last-Event-ID"); got != connections[n].resumes {
			t.Errorf("connection %d resumed from %q", n, got)
		}
		_, _ = io.WriteString(w, connections[n].sends)
		w.(http.Flusher).Flush()
		if connections[n].hangs {
			<-r.Context().Done()
		}
	}))
	defer server.Close()

	var got []string
	for event, err := range client.New(server.URL, "token").Follow(t.Context(), "", "") {
		switch {
		case errors.Is(err, record.Unauthorized):
			got = append(got, "refused")
		case err != nil:
			got = append(got, "lost")
		default:
			got = append(got, fmt.Sprint(event.Type, event.ID))
		}
	}
	if want := []string{"snapshot1", "lost", "change2", "lost", "live", "lost", "refused"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
