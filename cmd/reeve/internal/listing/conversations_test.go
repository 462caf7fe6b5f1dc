package listing

import "testing"

func TestAConversationIsShownWithEnoughOfItsIDToTellIt(t *testing.T) {
	sorted := []string{"0123456789ab", "0123456789ac-1", "abc", "twice-given-id", "twice-given-id", "unlike-any-other", "within-another", "within-another-one"}
	want := []string{"0123456789ab", "0123456789ac", "abc", "twice-given-id", "twice-given-id", "unlike-a", "within-another", "within-another-"}
	for i, id := range sorted {
		if got := shortestStart(id, sorted); got != want[i] {
			t.Errorf("%s gives %s, want %s", id, got, want[i])
		}
	}
}
