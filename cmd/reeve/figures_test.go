package main

import (
	"math"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/actors/record"
)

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

func TestShortCountsNeverRoundUp(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1k", 1259: "1.25k", 12_599: "12.5k", 999_999: "999k", 1_500_000: "1.5M", math.MaxInt32: "2.14B"} {
		if got := shortCount(n); got != want {
			t.Errorf("%d gives %s, want %s", n, got, want)
		}
	}
}

func TestAHitKeepsItsMatchInSightAtAnyWidth(t *testing.T) {
	hit := record.Hit{Before: "日本語の長い前置き\tand more before the ", Match: "needle", After: " and \x1b then a long tail of words after it"}
	for width := 10; width < 100; width++ {
		before, match, after := fitHit(hit, width)
		if match != "needle" || uniseg.StringWidth(before+match+after) > width {
			t.Errorf("in %d columns: %q %q %q", width, before, match, after)
		}
	}
}
