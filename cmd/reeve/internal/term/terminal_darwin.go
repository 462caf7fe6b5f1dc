package term

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardInput(terminal *os.File) {
	// The call takes FREAD, which has the value of TCIFLUSH.
	_ = unix.IoctlSetPointerInt(int(terminal.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}

func enableEscapes(*os.File) bool { return true }
