package abridge

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestARecordFitsAndSaysThatItIsCut(t *testing.T) {
	for _, piece := range []string{"x", "<", `"`, "\x01", "😀", "\u2028"} {
		long := strings.Repeat(piece, 5000)
		whole := record.Request{
			Header: record.Header{ID: "req_1"},
			Ask:    record.Ask{Title: "short", Command: long, Diff: long, Locations: []string{long}, Input: Encode(map[string]string{"a": long})},
		}
		const limit = 2000
		encoded := Record(whole, limit)
		var got record.Request
		if err := json.Unmarshal(encoded, &got); err != nil || len(encoded) > limit || len(encoded) < limit-20 {
			t.Fatalf("%q: %d bytes, %v", piece, len(encoded), err)
		}
		if !got.Truncated || got.ID != "req_1" || got.Title != "short" || !strings.HasPrefix(long, got.Command) || got.Input != nil || got.Locations != nil {
			t.Errorf("%q: got %s", piece, encoded)
		}
		if exact := Encode(whole); string(Record(whole, len(exact))) != string(exact) {
			t.Errorf("%q: one that fits was changed", piece)
		}
	}
}
