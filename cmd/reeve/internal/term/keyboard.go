package term

import (
	"bufio"
	"os"
	"strings"
)

// Keyboard reads lines from a terminal, and only when one is wanted: a program
// that reads while in the background is suspended.
type Keyboard struct {
	file    *os.File
	reader  *bufio.Reader
	typed   chan Typed
	reading bool
}

// Typed is a line, or the end of the input.
type Typed struct {
	Line  string
	Ended bool
}

// NewKeyboard returns a keyboard on a terminal.
func NewKeyboard(file *os.File) *Keyboard {
	return &Keyboard{file: file, reader: bufio.NewReader(file), typed: make(chan Typed, 1)}
}

// Expect asks for a line. What was typed before is discarded, since it cannot
// have been meant for a question that is only now being shown.
func (k *Keyboard) Expect() {
	discardInput(k.file)
	select {
	case <-k.typed:
		k.reading = false
	default:
	}
	if !k.reading {
		k.reading = true
		go func() {
			line, err := k.reader.ReadString('\n')
			k.typed <- Typed{Line: strings.TrimSpace(line), Ended: err != nil}
		}()
	}
}

// Lines gives the expected line. Whoever takes it then calls Took.
func (k *Keyboard) Lines() <-chan Typed { return k.typed }

// Took notes that a line has been taken from Lines.
func (k *Keyboard) Took() { k.reading = false }

// HasPerson reports whether someone is there to see a question on stderr, and answer it on stdin.
func HasPerson() bool { return IsTerminal(os.Stdin) && IsTerminal(os.Stderr) }
