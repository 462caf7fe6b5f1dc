package wire

import (
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestTheDiffOfAWholeFileIsTheLibrarys(t *testing.T) {
	for _, text := range []string{"a", "a\n", "\n", "\n\n", "a\nb", "a\r\nb\r\n", "\na\n\n", "a\xff\nb"} {
		for _, change := range [][2]string{{"", text}, {text, ""}} {
			got := Diff("from", "to", change[0], change[1])
			if want := udiff.Unified("from", "to", change[0], change[1]); got != want {
				t.Errorf("%q gave %q, and not %q", change, got, want)
			}
		}
	}
}
