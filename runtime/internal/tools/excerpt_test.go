package tools

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

type evenPieces struct {
	text        string
	size, reads int
}

func (p *evenPieces) PieceAt(_ record.Item, offset int) (int, error) {
	return offset - offset%p.size, nil
}

func (p *evenPieces) Text(_ record.Item, offset int) (string, error) {
	if p.reads++; offset%p.size != 0 {
		return "", fmt.Errorf("no piece begins at %d", offset)
	}
	return p.text[offset:min(offset+p.size, len(p.text))], nil
}

func TestAPageOfALongResultIsReadWithoutThoseBeforeIt(t *testing.T) {
	const failure, partSize = "it has failed. ", 2*maxResult + 1
	var numbers strings.Builder
	for i := 0; numbers.Len() < 10*partSize; i++ {
		fmt.Fprint(&numbers, i, "€")
	}
	result := numbers.String()
	pageAt := func(offset int) (_ taskReport, parts int, _ error) {
		store := &evenPieces{text: result, size: partSize}
		text, err := excerptOf(store, record.Item{Size: len(result)}, offset-len(failure))
		if err != nil {
			t.Fatal(err)
		}
		page, err := taskReport{Task: record.Task{Error: failure}}.page(text, offset)
		return page, store.reads, err
	}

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
	for _, offset := range []int{-1, len(failure) + len(result) + 1, math.MaxInt} {
		if _, _, err := pageAt(offset); !errors.Is(err, record.Invalid) {
			t.Errorf("offset %d gives %v", offset, err)
		}
	}
}
