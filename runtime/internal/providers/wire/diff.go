package wire

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns a unified diff. It names its file even if no line changes, as in a new, empty one.
func Diff(from, to, before, after string) string {
	header := DiffHeader(from, to)
	switch {
	case before == after:
		return header
	case before == "":
		return markLines(header+fmt.Sprintf("@@ -0,0 +%s @@\n", wholeRange(after)), '+', after)
	case after == "":
		return markLines(header+fmt.Sprintf("@@ -%s +0,0 @@\n", wholeRange(before)), '-', before)
	}
	return udiff.Unified(from, to, before, after)
}

// DiffHeader returns the lines that come before a file's hunks.
func DiffHeader(from, to string) string { return "--- " + from + "\n+++ " + to + "\n" }

// wholeRange names all the lines of a text, as the head of a hunk does.
func wholeRange(text string) string {
	if lines := countLines(text); lines > 1 {
		return fmt.Sprint("1,", lines)
	}
	return "1"
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// markLines ends the diff of a file that is added or deleted whole. That can be as long as
// max_line_bytes, so it is copied once here, where the library would copy it several times.
func markLines(head string, mark byte, text string) string {
	const noNewline = "\n\\ No newline at end of file\n"
	var diff strings.Builder
	diff.Grow(len(head) + countLines(text) + len(text) + len(noNewline))
	diff.WriteString(head)
	for line := range strings.Lines(text) {
		diff.WriteByte(mark)
		diff.WriteString(line)
	}
	if !strings.HasSuffix(text, "\n") {
		diff.WriteString(noNewline)
	}
	return diff.String()
}
