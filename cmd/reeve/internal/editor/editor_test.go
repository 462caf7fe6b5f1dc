package editor

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestADiffIsACPsOnlyIfThatLosesNothing(t *testing.T) {
	dir := t.TempDir()
	diffs, isExact := diffsOf("--- a\n+++ a\n@@ -1,2 +1,2 @@\n same\n--- rule\n+++ rule\n@@ -9 +9 @@\n-end\n\\ No newline at end of file\n+end\n"+
		"--- /dev/null\n+++ b\n@@ -0,0 +1 @@\n+new\n", dir)
	want := []object{
		{"type": "diff", "path": filepath.Join(dir, "a"), "oldText": "same\n-- rule\n", "newText": "same\n++ rule\n"},
		{"type": "diff", "path": filepath.Join(dir, "a"), "oldText": "end", "newText": "end\n"},
		{"type": "diff", "path": filepath.Join(dir, "b"), "newText": "new\n"},
	}
	if !isExact || !reflect.DeepEqual(diffs, want) {
		t.Errorf("got %q", diffs)
	}
	const hunk = "@@ -1 +1 @@\n-x\n+y\n"
	for what, unified := range map[string]string{
		"a deletion":     "--- a\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n",
		"a move":         "--- a\n+++ b\n" + hunk,
		"a remark":       "--- a\t(all of it)\n+++ a\n" + hunk,
		"a mode":         "old mode 100644\nnew mode 100755\n--- a\n+++ a\n" + hunk,
		"an empty file":  "--- /dev/null\n+++ a\n",
		"a further line": "--- a\n+++ a\n" + hunk + "+z\n",
		"a missing line": "--- a\n+++ a\n@@ -1 +1,2 @@\n-x\n+y\n",
		"a hidden mark":  "--- a\n+++ a\n@@ -1 +1 @@\n-x\n+\u202ey\n",
	} {
		if diffs, isExact := diffsOf(unified, dir); isExact || diffs != nil {
			t.Errorf("%s is shown as %q", what, diffs)
		}
	}
}

func TestARequestThatIsTooLargeHasItsResponse(t *testing.T) {
	var out strings.Builder
	var handled []string
	in := `{"jsonrpc":"2.0","id":"big","params":"` + strings.Repeat("x", maxLine) + "\"}\n" + `{"method":"next"}`
	err := newPeer(&out).read(strings.NewReader(in), func(m message) { handled = append(handled, m.Method) })
	if err != nil || !reflect.DeepEqual(handled, []string{"next"}) || !strings.Contains(out.String(), `"id":"big"`) || !strings.Contains(out.String(), "64 MiB") {
		t.Errorf("%v, with %q handled and %s written", err, handled, &out)
	}
}

func TestNoWordOfAnAnswerIsLost(t *testing.T) {
	options := []string{"Teal", "Ochre"}
	r := record.Request{Ask: record.Ask{Kind: record.RequestQuestion, Questions: []record.Question{
		{ID: "one", Options: options}, {ID: "many", Options: options, Multiple: true}, {ID: "free"},
	}}}
	got := filledIn(r, json.RawMessage(`{"one":"Teal","one_other":"but pale","many":["Teal","Ochre"],"many_other":"Plum","free":"Any"}`)).Answers
	if want := (map[string][]string{"one": {"Teal: but pale"}, "many": {"Teal", "Ochre", "Plum"}, "free": {"Any"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

// The stub speaks ACP, which has no rate limits.
func TestARateLimitIsToldWithItsReset(t *testing.T) {
	s := &session{thread: record.Thread{Provider: "codex", AutoResume: true, LastRun: record.LastRun{ID: "run_1"}}}
	s.thread.RateLimit.ResetsAt = time.Date(2999, time.March, 4, 15, 30, 0, 0, time.Local)
	got := s.failureOf(record.Run{Header: record.Header{ID: "run_1", Status: record.Failed, Cause: record.CauseRateLimit}, Error: "Slow down."})
	if want := "codex has reached a rate limit, which resets at 15:30 on Mon 4 Mar (the thread goes on by itself then): Slow down."; got != want {
		t.Errorf("got %q", got)
	}
}
