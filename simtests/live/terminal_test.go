//go:build live && linux

package live

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// quitInterval is between two presses of Ctrl-C, of which a provider takes the second for quitting.
const quitInterval = 200 * time.Millisecond

// runOnTerminal runs a provider's own interface until that has shown a word, and then quits it as a person would.
func (w *world) runOnTerminal(command []string, word string) {
	w.t.Helper()
	master, slave := w.openTerminal()
	defer master.Close()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = slices.Concat(w.env, []string{"TERM=xterm-256color"})
	cmd.Dir = w.project
	cmd.Stdin = slave
	cmd.Stdout = slave
	cmd.Stderr = slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w.must(cmd.Start())
	w.must(slave.Close())

	w.must(master.SetReadDeadline(time.Now().Add(patience)))
	var screen []byte
	quitting := false
	for buffer := make([]byte, 4096); ; {
		n, err := master.Read(buffer)
		if err != nil {
			break // it has exited, or is overdue
		}
		screen = append(screen, buffer[:n]...)
		if bytes.Contains(buffer[:n], []byte("\x1b[6n")) { // where is the cursor?
			_, _ = master.WriteString("\x1b[1;1R")
		}
		if !quitting && bytes.Contains(screen, []byte(word)) {
			quitting = true
			go keepQuitting(ctx, master)
		}
	}
	if err := cmd.Wait(); !quitting || ctx.Err() != nil {
		w.t.Fatalf("%s ended with %v, and showed:\n%q", cmd, err, screen)
	}
}

func keepQuitting(ctx context.Context, master *os.File) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(quitInterval):
			_, _ = master.WriteString("\x03") // it may just have exited
		}
	}
}

func (w *world) openTerminal() (master, slave *os.File) {
	master = rig.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	var number uint32
	w.must(rig.Must(master.SyscallConn()).Control(func(fd uintptr) {
		w.must(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		w.must(unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 120}))
		number = rig.Must(unix.IoctlGetUint32(int(fd), unix.TIOCGPTN))
	}))
	return master, rig.Must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0))
}
