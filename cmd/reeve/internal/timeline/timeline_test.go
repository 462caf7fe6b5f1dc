package timeline

import (
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func TestChangesThatOverlapPrintEachWordOnce(t *testing.T) {
	message := func(text string, closedAt time.Time) record.Change {
		h := record.Header{ID: "itm_1", Thread: "thr_1", ClosedAt: closedAt}
		return record.Change{State: record.State{Items: []record.Item{{Header: h, Kind: record.ItemMessage, Text: text, Size: len(text)}}}}
	}
	piece := func(offset int, text string) record.Change {
		return record.Change{Text: []record.Text{{Item: "itm_1", Offset: offset, Text: text}}}
	}
	var out strings.Builder
	printed := New(nil, term.NewConsole(&out), "thr_1")
	for _, change := range []record.Change{
		message("one", time.Time{}),
		piece(3, " two"),
		message("one two three", time.Time{}),
		piece(7, " three four"),
		message("one two three four", time.Now()),
		piece(13, " four"),
		message("one two three four", time.Now()),
	} {
		if err := printed.Show(t.Context(), change); err != nil {
			t.Fatal(err)
		}
	}
	if out.String() != "  one two three four\n" || len(printed.spoken) > 0 {
		t.Errorf("it printed %q, and still counts the text of %v", &out, printed.spoken)
	}
}

func TestAnEndingBeneathAnotherPromptNamesItsRun(t *testing.T) {
	began, stopped := time.Unix(1, 0), time.Unix(2, 0)
	runs := []record.Run{
		{Header: record.Header{ID: "run_queued", Thread: "thr_1", Status: record.Cancelled, Cause: record.CauseStopped, ClosedAt: stopped}},
		{Header: record.Header{ID: "run_first", Thread: "thr_1", Status: record.Interrupted, Cause: record.CauseStopped, ClosedAt: stopped}, StartedAt: began},
	}
	var out strings.Builder
	printed := New(nil, term.NewConsole(&out), "thr_1")
	printed.Prompts = true
	if err := printed.Show(t.Context(), record.Change{State: record.State{Runs: runs}}); err != nil {
		t.Fatal(err)
	}
	if want := "✗ cancelled: it was stopped\n✗ interrupted: it was stopped · run_first\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("it printed %q", &out)
	}
}
