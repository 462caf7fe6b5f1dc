package listing

import (
	"testing"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAHitKeepsItsMatchInSightAtAnyWidth(t *testing.T) {
	hit := record.Hit{Before: "日本語の長い前置き\tand more before the ", Match: "needle", After: " and \x1b then a long tail of words after it"}
	for width := 10; width < 100; width++ {
		before, match, after := fitHit(hit, width)
		if match != "needle" || uniseg.StringWidth(before+match+after) > width {
			t.Errorf("in %d columns: %q %q %q", width, before, match, after)
		}
	}
}
