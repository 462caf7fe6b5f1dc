package lookup

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// daemonWith knows these ids, of which the first is that of a thread with the name "ab".
func daemonWith(t *testing.T, ids ...string) *client.Client {
	routes := http.NewServeMux()
	routes.HandleFunc("/v1/ids", func(w http.ResponseWriter, r *http.Request) {
		kind, start := record.Kind(r.FormValue("kind")), r.FormValue("start")
		found := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, kind.ID(start)) })
		if kind == record.KindThread && start == "ab" {
			found = ids[:1]
		}
		_ = json.NewEncoder(w).Encode(record.Page[string]{Items: found})
	})
	routes.HandleFunc("/v1/threads/{id}", func(w http.ResponseWriter, r *http.Request) {
		thread := record.Thread{Header: record.Header{ID: r.PathValue("id")}}
		if thread.ID == ids[0] {
			thread.Name = "ab"
		}
		_ = json.NewEncoder(w).Encode(thread)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return client.New(server.URL, "token")
}

func TestOnlyANameOrEnoughOfAnIDIsDeliberate(t *testing.T) {
	daemon := daemonWith(t, "thr_abzzz", "thr_db7xq", "run_c4m2k")
	for _, c := range []struct {
		word, id     string
		isDeliberate bool
	}{
		{"ab", "thr_abzzz", true},
		{"abz", "thr_abzzz", false},
		{"db", "thr_db7xq", false},
		{"db7x", "thr_db7xq", true},
		{"thr_d", "thr_db7xq", true},
		{"c4", "run_c4m2k", false},
		{"run_", "run_c4m2k", false},
	} {
		match, err := Resolve(t.Context(), daemon, []record.Kind{record.KindThread, record.KindRun}, c.word)
		if err != nil || match.ID != c.id || (match.CheckDeliberate() == nil) != c.isDeliberate {
			t.Errorf("%q gives %+v, %v, and then %v", c.word, match, err, match.CheckDeliberate())
		}
	}
}

func TestAStartMustFindOneRecord(t *testing.T) {
	daemon := daemonWith(t, "thr_abzzz", "thr_db7xq", "run_db2mk")
	for word, want := range map[string]record.Code{"db": record.Invalid, "q": record.NotFound} {
		if _, err := Resolve(t.Context(), daemon, []record.Kind{record.KindThread, record.KindRun}, word); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %s", word, err, want)
		}
	}
}

func TestANameInPlaceOfARunLeadsToTheThreadsRuns(t *testing.T) {
	_, err := Resolve(t.Context(), daemonWith(t, "thr_abzzz"), []record.Kind{record.KindRun}, "ab")
	if !errors.Is(err, record.NotFound) || !strings.Contains(err.Error(), "'reeve logs THREAD'") {
		t.Errorf("got %v", err)
	}
}

func TestAListOfIDsSaysWhenItIsCut(t *testing.T) {
	ids := []string{"a1", "a2", "a3", "a4", "a5", "a6"}
	for count, want := range map[int]string{5: "a4 or a5:", 6: "a4, a5 or others:"} {
		if err := Ambiguous("a", ids[:count]); !strings.Contains(err.Error(), want) {
			t.Errorf("%d ids give %v", count, err)
		}
	}
}
