package tools

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestAPageOfALongResultIsReadWithoutThoseBeforeIt(t *testing.T) {
	const failure, partSize = "it has failed. ", 2*maxResult + 1
	var numbers strings.Builder
	for i := 0; numbers.Len() < 10*partSize; i++ {
		fmt.Fprint(&numbers, i, "€")
	}
	result := numbers.String()
	var marks bookmarks
	pageAt := func(offset int) (_ taskReport, parts int, _ error) {
		text, err := marks.read(record.Item{Size: len(result)}, offset-len(failure), func(_ record.Item, at int) (string, error) {
			if at%partSize != 0 {
				t.Fatalf("no part begins at %d", at)
			}
			parts++
			return result[at:min(at+partSize, len(result))], nil
		})
		if err != nil {
			t.Fatal(err)
		}
		page, err := taskReport{Task: record.Task{Error: failure}}.page(text, offset)
		return page, parts, err
	}

	for range 2 { // the second time, the bookmark is beyond the start
		var gotError, gotResult string
		for page := (taskReport{Task: record.Task{Truncated: true}}); page.Truncated; {
			next, parts, err := pageAt(page.NextOffset)
			if err != nil || parts > 2 {
				t.Fatalf("the page at %d has read %d parts: %v", page.NextOffset, parts, err)
			}
			page = next
			gotError += page.Error
			gotResult += page.Result
		}
		if gotError != failure || gotResult != result {
			t.Fatalf("got %q and %d bytes, which are not the result's %d", gotError, len(gotResult), len(result))
		}
	}
	for _, offset := range []int{-1, len(failure) + len(result) + 1, math.MaxInt} {
		if _, _, err := pageAt(offset); !errors.Is(err, record.Invalid) {
			t.Errorf("offset %d gives %v", offset, err)
		}
	}
}
