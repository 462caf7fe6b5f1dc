package wire

import (
	"cmp"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns a unified diff. It names its file even if no line changes, as in a new, empty one.
func Diff(from, to, before, after string) string {
	return cmp.Or(udiff.Unified(from, to, before, after), DiffHeader(from, to))
}

// DiffHeader returns the lines that come before a file's hunks.
func DiffHeader(from, to string) string { return "--- " + from + "\n+++ " + to + "\n" }
