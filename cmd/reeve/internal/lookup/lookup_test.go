package lookup

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestEachAskerIsFetchedOnceAndNothingElseIs(t *testing.T) {
	records := map[string]record.Record{
		"thr_top":   record.Thread{Header: record.Header{ID: "thr_top"}},
		"thr_child": record.Thread{Header: record.Header{ID: "thr_child"}, Parent: "thr_top"},
		"sub_outer": record.Subagent{Header: record.Header{ID: "sub_outer"}, Owner: "run_1"},
		"sub_inner": record.Subagent{Header: record.Header{ID: "sub_inner"}, Owner: "sub_outer"},
	}
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		var reply any = records[filepath.Base(r.URL.Path)]
		if reply == nil {
			w.WriteHeader(http.StatusNotFound)
			reply = record.Problem{Code: record.NotFound}
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	defer server.Close()
	requests := slices.Repeat([]record.Request{
		{Header: record.Header{Thread: "thr_child"}, Owner: "sub_inner"},
		{Header: record.Header{Thread: "thr_deleted"}, Owner: "run_2"},
	}, 100)

	view, err := Askers(t.Context(), client.New(server.URL, "token"), requests)
	if err != nil || int(calls.Load()) != len(records)+1 {
		t.Fatalf("it made %d calls, and returned %v", calls.Load(), err)
	}
	for id := range records {
		if view.Get(id) == nil {
			t.Errorf("%s is missing", id)
		}
	}
}
