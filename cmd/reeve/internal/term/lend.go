package term

import (
	"os"

	"golang.org/x/term"
)

// Lend is for a terminal that another program is about to use. takeBack restores its settings, which one that is killed leaves raw.
func Lend(file *os.File) (takeBack func()) {
	state, err := term.GetState(int(file.Fd()))
	return func() {
		if err == nil {
			_ = term.Restore(int(file.Fd()), state) // it fails only if the terminal has gone
		}
	}
}
