package stream

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// outline follows a daemon that gives each link in turn an event or a refusal, and then drops it.
func outline(t *testing.T, links ...record.Code) string {
	var opened atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if refusal := links[opened.Add(1)-1]; refusal != "" {
			w.WriteHeader(http.StatusConflict)
			_ = json.NewEncoder(w).Encode(record.Problem{Code: refusal})
			return
		}
		_, _ = io.WriteString(w, "event: live\ndata: {}\n\n")
	}))
	defer server.Close()
	var seen []string
	for event, err := range Follow(t.Context(), client.New(server.URL, "token"), "", ForEver) {
		if problem, isProblem := errors.AsType[*record.Problem](err); isProblem {
			seen = append(seen, string(problem.Code))
		} else {
			seen = append(seen, cmp.Or(string(event.Type), "lost"))
		}
	}
	return strings.Join(seen, " ")
}

func TestALossIsMarkedOnceAndARefusalIsTheEnd(t *testing.T) {
	if got := outline(t, "", record.Unavailable, "", record.NotFound); got != "live lost live lost not_found" {
		t.Errorf("got %q", got)
	}
}

func TestADaemonThatWasNeverReachedIsNotWaitedFor(t *testing.T) {
	if got := outline(t, record.Unavailable); got != "unavailable" {
		t.Errorf("got %q", got)
	}
}
