package term

import (
	"strings"

	"github.com/rivo/uniseg"
)

// minLastColumn is the width that the last column keeps however narrow the terminal is.
const minLastColumn = 12

// Cell is any text, which a table makes safe.
type Cell struct {
	Text  string
	Style Style
}

// Table writes aligned columns. The last is shortened to fit the line.
func (c *Console) Table(headings []string, rows [][]Cell) {
	head := make([]Cell, len(headings))
	for i, heading := range headings {
		head[i] = Cell{heading, Dim}
	}
	rows = append([][]Cell{head}, rows...)
	last := len(headings) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i, cell := range row[:last] {
			widths[i] = max(widths[i], uniseg.StringWidth(Line(cell.Text))+2)
		}
	}
	room := c.Width()
	for _, width := range widths {
		room -= width
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row[:last] {
			text := Line(cell.Text)
			line.WriteString(c.Paint(cell.Style, text) + strings.Repeat(" ", widths[i]-uniseg.StringWidth(text)))
		}
		line.WriteString(c.Paint(row[last].Style, Fit(Line(row[last].Text), max(room, minLastColumn))))
		c.Linef("%s", strings.TrimRight(line.String(), " "))
	}
}
