package phrase

import (
	"math"
	"testing"
)

func TestShortCountsNeverRoundUp(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1k", 1259: "1.25k", 12_599: "12.5k", 999_999: "999k", 1_500_000: "1.5M", math.MaxInt32: "2.14B"} {
		if got := Count(n); got != want {
			t.Errorf("%d gives %s, want %s", n, got, want)
		}
	}
}
