package screen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

const (
	// MaxText is how much an editor takes, in bytes.
	MaxText = 1 << 20
	// nearCursor is how much of the text on each side is looked at to move the cursor or draw it, in bytes.
	nearCursor = 4 << 10
)

// ErrFull says that text was not inserted.
var ErrFull = fmt.Errorf("that would be over %d MiB of text, so none of it was taken: use 'reeve send THREAD -'", MaxText>>20)

// Editor is text that is being typed, with readline's keys. The zero value is empty.
type Editor struct {
	before, after string // the cursor
	cut           string // what Ctrl-Y puts back
}

// Text returns all of it.
func (e *Editor) Text() string { return e.before + e.after }

// IsEmpty reports whether there is none.
func (e *Editor) IsEmpty() bool { return e.before == "" && e.after == "" }

// Set replaces it, with the cursor at the end.
func (e *Editor) Set(text string) {
	e.before = text
	e.after = ""
}

// Insert adds text at the cursor. A terminal pastes the end of a line as a carriage return.
func (e *Editor) Insert(text string) error {
	if len(e.before)+len(e.after)+len(text) > MaxText {
		return ErrFull
	}
	e.before += strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	return nil
}

// Press takes a key, and ignores one that does not edit.
func (e *Editor) Press(key tea.KeyPressMsg) error {
	switch key.String() {
	case "left", "ctrl+b":
		e.back(e.characterBefore())
	case "right", "ctrl+f":
		e.forward(e.characterAfter())
	case "alt+b", "alt+left", "ctrl+left":
		e.back(e.wordBefore())
	case "alt+f", "alt+right", "ctrl+right":
		e.forward(e.wordAfter())
	case "home", "ctrl+a":
		e.back(e.lineBefore())
	case "end", "ctrl+e":
		e.forward(e.lineAfter())
	case "up":
		e.back(min(e.lineBefore()+1, len(e.before)))
	case "down":
		e.forward(min(e.lineAfter()+1, len(e.after)))
		e.forward(e.lineAfter())
	case "backspace", "ctrl+h", "shift+backspace":
		e.before = e.before[:len(e.before)-e.characterBefore()]
	case "delete", "ctrl+d":
		e.after = e.after[e.characterAfter():]
	case "ctrl+w", "alt+backspace":
		e.cutAround(e.wordBefore(), 0)
	case "ctrl+u":
		e.cutAround(len(e.before), 0)
	case "ctrl+k":
		e.cutAround(0, e.lineAfter())
	case "ctrl+y":
		return e.Insert(e.cut)
	case "ctrl+j", "alt+enter", "shift+enter":
		return e.Insert("\n")
	default:
		return e.Insert(key.Text)
	}
	return nil
}

func (e *Editor) back(size int) {
	at := len(e.before) - size
	e.after = e.before[at:] + e.after
	e.before = e.before[:at]
}

func (e *Editor) forward(size int) {
	e.before += e.after[:size]
	e.after = e.after[size:]
}

func (e *Editor) cutAround(before, after int) {
	if before+after > 0 {
		e.back(before)
		e.cut = e.after[:before+after]
		e.after = e.after[before+after:]
	}
}

func (e *Editor) characterBefore() (size int) {
	for clusters := uniseg.NewGraphemes(e.justBefore()); clusters.Next(); {
		size = len(clusters.Str())
	}
	return size
}

func (e *Editor) characterAfter() int {
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(e.after, -1)
	return len(cluster)
}

func isInWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *Editor) wordBefore() int {
	return len(e.before) - len(strings.TrimRightFunc(strings.TrimRightFunc(e.before, unicode.IsSpace), isInWord))
}

func (e *Editor) wordAfter() int {
	return len(e.after) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.after, unicode.IsSpace), isInWord))
}

func (e *Editor) lineBefore() int { return len(e.before) - strings.LastIndexByte(e.before, '\n') - 1 }

func (e *Editor) lineAfter() int {
	line, _, _ := strings.Cut(e.after, "\n")
	return len(line)
}

func (e *Editor) justBefore() string {
	start := max(len(e.before)-nearCursor, 0)
	for start > 0 && start < len(e.before) && !utf8.RuneStart(e.before[start]) {
		start++
	}
	return e.before[start:]
}

// Draw gives the rows around the cursor, with control characters spelled out. The first begins with a painted label, and the rest are indented as far.
func (e *Editor) Draw(label string, width, maxRows int) Block {
	indent := term.Columns(label)
	rows, column := []string{""}, 0
	breakRow := func() {
		rows = append(rows, "")
		column = 0
	}
	write := func(text string) {
		for clusters := uniseg.NewGraphemes(term.Prose(text)); clusters.Next(); {
			cluster := strings.ReplaceAll(clusters.Str(), "\t", "  ")
			if strings.HasSuffix(cluster, "\n") {
				breakRow()
				continue
			}
			// The last column is kept for the cursor.
			if column > 0 && indent+column+term.Columns(cluster) >= width {
				breakRow()
			}
			rows[len(rows)-1] += cluster
			column += term.Columns(cluster)
		}
	}
	write(e.justBefore())
	cursor := tea.Position{X: indent + column, Y: len(rows) - 1}
	write(e.after[:min(len(e.after), nearCursor)])

	var window Window
	window.Reveal(cursor.Y, maxRows)
	end := window.Clamp(len(rows), maxRows)
	cursor.Y -= window.Top
	block := Block{Cursor: &cursor}
	for _, row := range rows[window.Top:end] {
		block.Add(label + row)
		label = strings.Repeat(" ", indent)
	}
	return block
}
