package process

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// dribble gives at most a piece for each read.
type dribble struct {
	io.Reader
	piece int
}

func (d dribble) Read(p []byte) (int, error) { return d.Reader.Read(p[:min(len(p), d.piece)]) }

func readLines(r io.Reader, maxLine int) (lines [][]byte, err error) {
	o := newOutput(maxLine, nil)
	o.credit()
	err = o.read(r, func(batch [][]byte) {
		lines = append(lines, batch...)
		o.credit()
	})
	return lines, err
}

func TestLinesAreTheSameHoweverTheyArrive(t *testing.T) {
	long := strings.Repeat("0123456789", maxRead/4)
	want := []string{"a", long, "b", long + "c", "unfinished"}
	text := "a\r\n\n" + long + "\nb\n" + long + "c\n" + "unfinished"
	for _, piece := range []int{1, 7, minRead, maxRead, len(text)} {
		lines, err := readLines(iotest.DataErrReader(dribble{strings.NewReader(text), piece}), len(long)+1)
		if err != nil || !slices.EqualFunc(lines, want, func(got []byte, want string) bool { return string(got) == want }) {
			t.Errorf("in pieces of %d: %d lines, %v", piece, len(lines), err)
		}
		if lines, err := readLines(dribble{strings.NewReader(text), piece}, len(long)); err == nil || len(lines) != 3 {
			t.Errorf("in pieces of %d, with a line one byte too long: %d lines, %v", piece, len(lines), err)
		}
	}
}

func longLine(size int) []byte { return append(bytes.Repeat([]byte("x"), size), '\n') }

func TestALongLineIsCopiedTwiceAndAnOversizedOneOnce(t *testing.T) {
	const slack = 8 * maxRead
	for _, c := range []struct{ size, maxLine, copied int }{
		{4 << 20, 64 << 20, 8 << 20},
		{16 << 20, 64 << 20, 32 << 20},
		{16 << 20, 8 << 20, 8 << 20},
	} {
		text := dribble{bytes.NewReader(longLine(c.size)), 100}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readLines(text, c.maxLine)
		runtime.ReadMemStats(&after)
		if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > c.copied+slack || (err != nil) != (c.size > c.maxLine) {
			t.Errorf("%+v: allocated %d bytes, %v", c, allocated, err)
		}
	}
}

func TestOnlyTheEndOfStderrIsKept(t *testing.T) {
	var (
		kept  tail
		whole []byte
	)
	for i, size := range []int{1, 100, stderrTail - 1, 3 * stderrTail, 7, stderrTail} {
		piece := bytes.Repeat([]byte{'a' + byte(i)}, size)
		_, _ = kept.Write(piece)
		whole = append(whole, piece...)
		if kept.String() != string(whole[max(0, len(whole)-stderrTail):]) {
			t.Fatalf("wrong after %d more bytes", size)
		}
	}
	piece := make([]byte, stderrTail)
	if allocations := testing.AllocsPerRun(100, func() { _, _ = kept.Write(piece) }); allocations > 0 {
		t.Errorf("a flood makes %v allocations for each write", allocations)
	}
}

// BenchmarkLongLine has the same throughput at each size if reading is linear.
func BenchmarkLongLine(b *testing.B) {
	for _, mib := range []int{15, 60} {
		b.Run(fmt.Sprintf("%dMiB", mib), func(b *testing.B) {
			line := longLine(mib << 20)
			b.SetBytes(int64(len(line)))
			b.ReportAllocs()
			for b.Loop() {
				if lines, err := readLines(dribble{bytes.NewReader(line), 256}, 64<<20); err != nil || len(lines) != 1 {
					b.Fatal(len(lines), err)
				}
			}
		})
	}
}
