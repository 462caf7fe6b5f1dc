package httpapi

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"testing"
)

func TestEachWriteCanBeReadAtOnceAndTheWholeIsGzip(t *testing.T) {
	var wire, all bytes.Buffer
	c := &compressor{to: &wire}
	for _, lines := range []int{0, 1, 3, 300, 1, 20_000, 0, 2} {
		before := all.Len()
		for i := range lines {
			fmt.Fprintf(&all, "line %d of %d\n", i*i, lines)
		}
		if _, err := c.Write(all.Bytes()[before:]); err != nil {
			t.Fatal(err)
		}
		reader, _ := gzip.NewReader(bytes.NewReader(wire.Bytes()))
		if got, _ := io.ReadAll(reader); !bytes.Equal(got, all.Bytes()) {
			t.Fatalf("after %d more lines, %d of %d bytes can be read", lines, len(got), all.Len())
		}
	}
	_ = c.Close()
	reader, _ := gzip.NewReader(&wire)
	if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, all.Bytes()) || cap(c.recent) > 4*recentSize {
		t.Errorf("%d of %d bytes can be read, and it holds %d: %v", len(got), all.Len(), cap(c.recent), err)
	}
}
