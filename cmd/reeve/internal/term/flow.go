package term

import (
	"strings"

	"github.com/rivo/uniseg"
)

const (
	tabStop = 4
	// minRoom is the width that text keeps however narrow the terminal is.
	minRoom = 10
)

// margin is what stands before each row of a block.
type margin struct {
	line    string // before a row that begins a line
	wrapped string // before a row that continues one
	width   int
}

// Flow continues a block of text in which every row is indented.
func (c *Console) Flow(indent string, style Style, text string) {
	c.flow(margin{indent, indent, len(indent)}, style, text)
}

// Block writes indented lines of their own.
func (c *Console) Block(indent string, style Style, text string) {
	c.EndLine()
	c.Flow(indent, style, text)
	c.EndLine()
}

// Quote writes lines behind a bar, so that none can pass for the program's own.
// The bar is broken where a row only continues the line above.
func (c *Console) Quote(style Style, text string) {
	c.EndLine()
	c.flow(margin{c.Paint(Yellow, "  │ "), c.Paint(Yellow, "  ┆ "), 4}, style, text)
	c.EndLine()
}

// flow wraps lines itself: a terminal would do it without the margin, which
// lets padding carry text to the left edge.
func (c *Console) flow(m margin, style Style, text string) {
	var block strings.Builder
	midLine := c.midLine
	room := max(c.Width()-m.width, minRoom)
	for line := range strings.Lines(text) {
		if !midLine {
			block.WriteString(m.line)
			c.column = 0
		}
		body := strings.TrimSuffix(line, "\n")
		rows := []string{body}
		if (c.terminal != nil || c.width > 0) && m.width > 0 {
			rows, c.column = wrap(body, c.column, room)
		}
		for i, row := range rows {
			if i > 0 {
				block.WriteString("\n" + m.wrapped)
			}
			block.WriteString(c.Paint(style, row))
		}
		block.WriteString(line[len(body):])
		midLine = false
	}
	c.Print(block.String())
}

// wrap breaks a line that starts at a column into rows, between words where it
// can, and drops nothing. It returns the column at which the last row ends.
func wrap(line string, column, room int) (rows []string, end int) {
	var row strings.Builder
	fit := func(width int) {
		if column > 0 && column+width > room {
			rows = append(rows, row.String())
			column = 0
			row.Reset()
		}
	}
	for word := range strings.SplitAfterSeq(line, " ") {
		if width := Columns(word); width <= room {
			fit(width)
		}
		for clusters := uniseg.NewGraphemes(word); clusters.Next(); {
			cluster := clusters.Str()
			width := Columns(cluster)
			if cluster == "\t" {
				width = tabStop - column%tabStop
				cluster = strings.Repeat(" ", width)
			}
			fit(width)
			row.WriteString(cluster)
			column += width
		}
	}
	return append(rows, row.String()), column
}

// Hint tells a person something that a script has no use for. It makes the text safe.
func (c *Console) Hint(text string) { c.Block("", Dim, Prose(text)) }
