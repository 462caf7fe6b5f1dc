package term

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Style is a look that text has on a terminal, and nowhere else.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Cyan    Style = "36"
)

const (
	eraseLine  = "\r\x1b[K"
	styleStart = "\x1b["
	// fallbackWidth is for output that is not a terminal, or one that does not say.
	fallbackWidth = 160
)

var spinnerFrames = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Console is one output. Its callers pass it only text that they have made safe.
type Console struct {
	out      io.Writer
	terminal *os.File // nil unless out is one that can be drawn on
	width    int      // of a canvas, which is not a terminal's to say
	isSeen   bool     // out is a terminal, though perhaps a dumb one
	colour   bool
	midLine  bool
	column   int // how much of the line after its margin Flow has used
	spinning bool
	frame    int
}

// NewConsole returns a console that writes to out.
func NewConsole(out io.Writer) *Console {
	c := &Console{out: out}
	file, isFile := out.(*os.File)
	c.isSeen = isFile && IsTerminal(file)
	if c.isSeen && os.Getenv("TERM") != "dumb" && enableEscapes(file) {
		c.terminal = file
		c.colour = os.Getenv("NO_COLOR") == ""
	}
	return c
}

// IsTerminal reports whether a person is at the other end of a file.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// IsTerminal reports whether the console is a terminal.
func (c *Console) IsTerminal() bool { return c.terminal != nil }

// IsSeen reports whether a person sees what is printed, even on a terminal that cannot be drawn on.
func (c *Console) IsSeen() bool { return c.isSeen }

// Width is how many columns a line has.
func (c *Console) Width() int {
	if c.width > 0 {
		return c.width
	}
	if c.terminal != nil {
		if width, _, err := term.GetSize(int(c.terminal.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return fallbackWidth
}

// Paint returns text in a style.
func (c *Console) Paint(style Style, text string) string {
	if !c.colour || style == Plain || text == "" {
		return text
	}
	return styleStart + string(style) + "m" + text + styleStart + "0m"
}

// Print writes text as it is.
func (c *Console) Print(text string) {
	if text == "" {
		return
	}
	c.StopSpinning()
	c.write(text)
	c.midLine = !strings.HasSuffix(text, "\n")
	if !c.midLine {
		c.column = 0
	}
}

// Linef writes a line of its own.
func (c *Console) Linef(format string, args ...any) {
	c.EndLine()
	c.Print(fmt.Sprintf(format, args...) + "\n")
}

// EndLine ends the line, if one has been begun.
func (c *Console) EndLine() {
	if c.midLine {
		c.Print("\n")
	}
}

// LineEntered notes that the person has ended the line, by typing on it.
func (c *Console) LineEntered() { c.midLine = false }

// Spin draws the next frame of a spinner, which the next output erases.
func (c *Console) Spin(label string) {
	if c.terminal == nil || c.midLine {
		return
	}
	c.frame = (c.frame + 1) % len(spinnerFrames)
	c.spinning = true
	c.write(eraseLine + c.Paint(Cyan, string(spinnerFrames[c.frame])) + " " + c.Paint(Dim, Fit(label, c.Width()-3)))
}

// StopSpinning erases the spinner, if there is one.
func (c *Console) StopSpinning() {
	if c.spinning {
		c.spinning = false
		c.write(eraseLine)
	}
}

// A closed pipe ends the program by SIGPIPE, and there is nowhere to report any other failure.
func (c *Console) write(text string) { _, _ = io.WriteString(c.out, text) }
