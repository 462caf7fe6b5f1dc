package disk

import (
	"bufio"
	"io"
	"iter"
	"os"
)

// maxHead is how much of the start of a file HeadLines reads, in bytes.
const maxHead = 1 << 20

// HeadLines yields as many as can be read from the start of a file. The last may be cut.
func HeadLines(path string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		for head := bufio.NewReader(io.LimitReader(file, maxHead)); ; {
			line, err := head.ReadBytes('\n')
			if len(line) == 0 || !yield(line) || err != nil {
				return
			}
		}
	}
}
