package wire

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"
)

func TestRequestsSurviveAReusedID(t *testing.T) {
	var requests Requests[string]
	id := json.RawMessage("0")
	older, newer := requests.Add(id, "older"), requests.Add(id, "newer")
	if _, value, open := requests.Take(older); !open || value != "older" {
		t.Errorf("took %q, %v", value, open)
	}
	if _, _, open := requests.Take(older); open {
		t.Error("took a request twice")
	}
	if ref := requests.Ref(id); ref != newer {
		t.Errorf("the id names %q, want %q", ref, newer)
	}
}

func TestRefsAreOldestFirst(t *testing.T) {
	var (
		requests Requests[int]
		want     []string
	)
	for i := range 24 {
		if ref := requests.Add(json.RawMessage(strconv.Itoa(i)), i); i%2 == 0 {
			want = append(want, ref)
		}
	}
	if got := requests.Refs(func(i int) bool { return i%2 == 0 }); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
