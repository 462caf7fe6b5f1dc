package term

import (
	"slices"
	"strings"
)

// Canvas is a console that keeps its rows, for a screen to draw. None is wider than the canvas, and each has its own paint.
type Canvas struct {
	*Console
	rows    []string
	line    string // that has been begun
	maxRows int
	dropped int
}

// Canvas returns one with this console's colours. It keeps at least its last maxRows, or for 0 all.
func (c *Console) Canvas(width, maxRows int) *Canvas {
	canvas := &Canvas{maxRows: maxRows}
	canvas.Console = &Console{out: canvas, width: max(width, minRoom), colour: c.colour}
	return canvas
}

// Write implements io.Writer, for its own console.
func (c *Canvas) Write(text []byte) (int, error) {
	for piece := range strings.Lines(string(text)) {
		body, isWhole := strings.CutSuffix(piece, "\n")
		c.line += body
		if isWhole {
			c.rows = c.fold(c.rows, c.line)
			c.line = ""
		}
	}
	if c.maxRows > 0 && len(c.rows) > 2*c.maxRows {
		excess := len(c.rows) - c.maxRows
		c.rows = slices.Clone(c.rows[excess:])
		c.dropped += excess
	}
	return len(text), nil
}

// Rows returns a copy of them, with the line that has been begun.
func (c *Canvas) Rows() []string {
	rows := slices.Clone(c.rows)
	if c.line != "" {
		rows = c.fold(rows, c.line)
	}
	return rows
}

// Dropped is how many rows it no longer has, from the top.
func (c *Canvas) Dropped() int { return c.dropped }

// fold adds a line's rows. A broken bar marks those that continue it, so that padding cannot carry text to the left edge.
func (c *Canvas) fold(rows []string, line string) []string {
	const bar = "┆ "
	line = strings.ReplaceAll(line, "\r", "") // which Prose leaves before a line's end
	if !strings.Contains(line, "\t") && Columns(line) <= c.width {
		return append(rows, line)
	}
	row, column := "", 0
	for i, text := range strings.Split(line, styleStart) {
		code := ""
		if i > 0 {
			code, text, _ = strings.Cut(text, "m")
		}
		style := Style(strings.TrimPrefix(code, "0"))
		var pieces []string
		pieces, column = wrap(text, column, c.width-Columns(bar))
		for j, piece := range pieces {
			if j > 0 {
				rows = append(rows, row)
				row = c.Paint(Dim, bar)
			}
			row += c.Paint(style, piece)
		}
	}
	return append(rows, row)
}
