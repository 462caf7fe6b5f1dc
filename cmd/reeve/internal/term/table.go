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
	for _, line := range c.TableLines(headings, rows) {
		c.Linef("%s", line)
	}
}

// TableLines returns the lines that Table writes, the headings first.
func (c *Console) TableLines(headings []string, rows [][]Cell) (lines []string) {
	t := layOut(headings, rows)
	room := max(c.Width()-t.indent, minLastColumn)
	for _, row := range t.rows {
		last := row[len(t.widths)]
		line := c.allButLast(t, row) + c.Paint(last.Style, Fit(Line(last.Text), room))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

// WrappingTable is Table for a last column of which nothing may be lost. On a terminal, that goes on beneath itself.
func (c *Console) WrappingTable(headings []string, rows [][]Cell) {
	t := layOut(headings, rows)
	c.EndLine()
	for _, row := range t.rows {
		last := row[len(t.widths)]
		if Line(last.Text) == "" {
			c.Linef("%s", strings.TrimRight(c.allButLast(t, row), " "))
			continue
		}
		c.Print(c.allButLast(t, row))
		c.Flow(strings.Repeat(" ", t.indent), last.Style, Line(last.Text))
		c.EndLine()
	}
}

// RoomForLast is the width that a table's other columns leave to its last, which may be negative.
func (c *Console) RoomForLast(headings []string, rows [][]Cell) int {
	return c.Width() - layOut(headings, rows).indent
}

type layout struct {
	rows   [][]Cell // the headings first
	widths []int    // of all columns but the last, with the gap after each
	indent int      // their sum
}

func layOut(headings []string, rows [][]Cell) layout {
	head := make([]Cell, len(headings))
	for i, heading := range headings {
		head[i] = Cell{heading, Dim}
	}
	t := layout{rows: append([][]Cell{head}, rows...), widths: make([]int, len(headings)-1)}
	for i := range t.widths {
		for _, row := range t.rows {
			t.widths[i] = max(t.widths[i], uniseg.StringWidth(Line(row[i].Text))+2)
		}
		t.indent += t.widths[i]
	}
	return t
}

func (c *Console) allButLast(t layout, row []Cell) string {
	var line strings.Builder
	for i, width := range t.widths {
		text := Line(row[i].Text)
		line.WriteString(c.Paint(row[i].Style, text) + strings.Repeat(" ", width-uniseg.StringWidth(text)))
	}
	return line.String()
}
