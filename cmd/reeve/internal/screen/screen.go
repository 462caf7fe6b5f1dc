// Package screen has the parts of a program that fills a terminal: a frame of rows, a line to type on, a window on a list,
// and a guard against keys that were meant for something else. It knows nothing of Reeve's records.
//
// It uses Bubble Tea without Bubbles, whose text fields search the PATH as the program starts, and so in every shim.
package screen

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// framesPerSecond is the most that Bubble Tea draws. It draws none while nothing changes.
const framesPerSecond = 120

// Run shows a model until it quits, ctx ends or the terminal hangs up, none of which is a failure.
func Run(ctx context.Context, model tea.Model) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	_, err := tea.NewProgram(model, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond)).Run()
	if ctx.Err() != nil || !term.IsTerminal(os.Stdout) {
		return nil
	}
	return err
}

// Block is some rows, of which one may have the cursor.
type Block struct {
	Rows   []string
	Cursor *tea.Position
}

// Add appends rows.
func (b *Block) Add(rows ...string) { b.Rows = append(b.Rows, rows...) }

// Join appends another block, and takes its cursor if it has one.
func (b *Block) Join(below Block) {
	if below.Cursor != nil {
		b.Cursor = &tea.Position{X: below.Cursor.X, Y: below.Cursor.Y + len(b.Rows)}
	}
	b.Add(below.Rows...)
}

// Fill adds empty rows up to a height.
func (b *Block) Fill(height int) { b.Add(make([]string, max(height-len(b.Rows), 0))...) }

// View makes the block a whole screen.
func (b *Block) View(title string) tea.View {
	view := tea.NewView(strings.Join(b.Rows, "\n"))
	view.AltScreen = true
	view.ReportFocus = true
	view.WindowTitle = title
	if b.Cursor != nil {
		view.Cursor = tea.NewCursor(b.Cursor.X, b.Cursor.Y)
	}
	return view
}

// Cell shortens or pads safe text, which is not yet painted, to a width.
func Cell(text string, width int) string {
	text = term.Fit(text, width)
	return text + strings.Repeat(" ", max(width-term.Columns(text), 0))
}

// Spread puts painted text at both ends of a row. The right end is kept whole if it can be.
func Spread(left, right string, width int) string {
	if right != "" {
		right = " " + right
	}
	room := max(width-term.Columns(right), 0)
	left = ansi.Truncate(left, room, "…")
	return left + strings.Repeat(" ", max(room-term.Columns(left), 0)) + right
}
