package phrase

import (
	"math"
	"testing"
	"time"
)

func TestShortCountsNeverRoundUp(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1k", 1259: "1.25k", 12_599: "12.5k", 999_999: "999k", 1_500_000: "1.5M", math.MaxInt32: "2.14B"} {
		if got := Count(n); got != want {
			t.Errorf("%d gives %s, want %s", n, got, want)
		}
	}
}

func TestATimeHasAsMuchOfItsDateAsDiffers(t *testing.T) {
	now := time.Date(2030, time.June, 3, 9, 0, 0, 0, time.Local)
	for want, then := range map[string]time.Time{
		"at 09:30 (in 30m)":                    now.Add(30 * time.Minute),
		"on Tue 4 Jun at 09:00 (in 24h)":       now.AddDate(0, 0, 1),
		"on Tue 3 Jun 2031 at 09:00 (in 365d)": now.AddDate(1, 0, 0),
	} {
		if got := atFrom(now, then); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
