package health

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func TestTheStoreGetsASecondLineOnlyWithAReason(t *testing.T) {
	for store, want := range map[record.Storage]string{
		{}:                                 "",
		{DiskLow: true}:                    "the disk is nearly full",
		{Deletions: 2}:                     "the text of 2 deletions stays",
		{HistoryRetention: 30 * 24 * 3600}: "deleted 30d after",
		{CompactionError: "no\x1b[2Kroom"}: `failed: no\x1b[2Kroom`,
	} {
		var out strings.Builder
		New(term.NewConsole(&out), nil).Store(store)
		if _, rest, _ := strings.Cut(out.String(), "\n"); !strings.Contains(rest, want) || (rest == "") != (want == "") {
			t.Errorf("%+v gives %q, want %q", store, rest, want)
		}
	}
}
