// Package term writes for a person at a terminal: text made safe, colour,
// tables and a status line. It knows nothing of Reeve's records.
package term

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"
)

// Exact makes text safe to print, and unable to look like other text: whatever
// could move the cursor, reorder characters or be invisible is spelled out.
// Only newlines and tabs are left to act.
func Exact(text string) string {
	return replace(text, func(r rune) bool { return r != '\n' && r != '\t' && !visible(r) }, spell)
}

// ExactLine is Exact on one line, which shows where the text's own lines end.
func ExactLine(text string) string {
	return replace(text, func(r rune) bool { return !visible(r) }, spell)
}

// Prose is for what is only read, never approved. It spells out what could
// drive a terminal or reorder text, and leaves the rest as it was written.
func Prose(text string) string {
	lines := strings.Split(text, "\r\n")
	for i, line := range lines {
		lines[i] = replace(line, unsafeInProse, spell)
	}
	return strings.Join(lines, "\r\n")
}

// Line is Prose on one line.
func Line(text string) string { return Prose(strings.Join(strings.Fields(text), " ")) }

// JSON makes encoded JSON safe to print, and leaves its meaning as it was.
func JSON(encoded string) string {
	return replace(encoded, unsafeInProse, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

const brailleBlank = '\u2800'

func visible(r rune) bool {
	return unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func unsafeInProse(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

func spell(r rune) string { return strings.Trim(fmt.Sprintf("%+q", r), "'") }

func replace(text string, unsafe func(rune) bool, with func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			safe.WriteString(with(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Columns is the most that a line of safe text can take, painted or not. Terminals differ on whether they join
// the parts of an emoji, and with the lesser count an agent could push text off the edge.
func Columns(line string) int {
	if !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' }) {
		return len(line)
	}
	return max(ansi.StringWidth(line), ansi.StringWidthWc(line))
}

// Fit shortens one line of safe text to a width in columns.
func Fit(line string, width int) string {
	used, end := 0, 0
	for clusters := uniseg.NewGraphemes(line); clusters.Next(); {
		used += Columns(clusters.Str())
		if used > width {
			return line[:end] + "…"
		} else if used < width {
			_, end = clusters.Positions()
		}
	}
	return line
}
