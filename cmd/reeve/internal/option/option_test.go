package option

import "testing"

func TestCountsOfTokensAreReadExactlyOrRefused(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "50000": 50_000, "010": 10, "200k": 200_000, "1.1K": 1100, "1.5M": 1_500_000, ".5m": 500_000} {
		if got, err := parseTokens(text); got != want || err != nil {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "k", ".", "1.5", "-1", "1,500", "1e9", "1/2k", "0x10", "1.2.3k", "2kM", "1 000", "9999999999999999999"} {
		if got, err := parseTokens(text); err == nil {
			t.Errorf("%q gives %d", text, got)
		}
	}
}
