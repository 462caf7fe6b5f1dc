package tty

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// Start starts a command on a new terminal of a size, and returns the other end of that.
func Start(d *rig.Daemon, cmd *exec.Cmd, width, height int) (master *os.File) {
	master = rig.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	var number uint32
	d.Check(rig.Must(master.SyscallConn()).Control(func(fd uintptr) {
		d.Check(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		number = rig.Must(unix.IoctlGetUint32(int(fd), unix.TIOCGPTN))
	}))
	setSize(master, width, height)
	slave := rig.Must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer slave.Close()
	cmd.Stdin = slave
	cmd.Stdout = slave
	cmd.Stderr = slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	d.Check(cmd.Start())
	d.T.Cleanup(func() { _ = master.Close() })
	return master
}

func setSize(master *os.File, width, height int) {
	rig.Must(0, rig.Must(master.SyscallConn()).Control(func(fd uintptr) {
		rig.Must(0, unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: uint16(height)}))
	}))
}

// Screen is a command on an emulated terminal.
type Screen struct {
	Cmd     *exec.Cmd
	daemon  *rig.Daemon
	master  *os.File
	changed chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	written  strings.Builder
}

// Open starts a reeve command at 80×24.
func Open(d *rig.Daemon, args ...string) *Screen {
	s := &Screen{Cmd: d.Command(args...), daemon: d, emulator: vt.NewEmulator(80, 24), changed: make(chan struct{}, 1)}
	s.master = Start(d, s.Cmd, 80, 24)
	go s.show()
	go func() {
		// These are the emulator's replies to queries. It blocks until each is read, even once nobody is there to be told.
		_, _ = io.Copy(s.master, s.emulator)
		_, _ = io.Copy(io.Discard, s.emulator)
	}()
	d.T.Cleanup(func() {
		_ = s.Cmd.Process.Kill() // it may have exited
		_ = s.Cmd.Wait()
		_ = s.emulator.InputPipe().(io.Closer).Close()
	})
	return s
}

func (s *Screen) show() {
	for buffer := make([]byte, 64<<10); ; {
		n, err := s.master.Read(buffer)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.written.Write(buffer[:n])
		_, _ = s.emulator.Write(buffer[:n]) // which fails only once it is closed
		s.mu.Unlock()
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

// Text is what is on the screen.
func (s *Screen) Text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

// Written is every byte that the command has sent.
func (s *Screen) Written() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written.String()
}

// Await returns the screen once a condition holds of it.
func (s *Screen) Await(what string, holds func(text string) bool) string {
	s.daemon.T.Helper()
	overdue := time.After(rig.Patience)
	for {
		text := s.Text()
		if holds(text) {
			return text
		}
		select {
		case <-s.changed:
		case <-overdue:
			s.daemon.T.Fatalf("gave up waiting for %s on this screen:\n%s", what, text)
		}
	}
}

// Shows waits until all these are on the screen at once.
func (s *Screen) Shows(texts ...string) string {
	s.daemon.T.Helper()
	return s.Await(fmt.Sprintf("%q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// Types sends keys, all at once.
func (s *Screen) Types(keys string) { rig.Must(s.master.WriteString(keys)) }

// Pastes sends text as a terminal does that has been asked to mark it.
func (s *Screen) Pastes(text string) { s.Types("\x1b[200~" + text + "\x1b[201~") }

// Resize changes the size of the terminal.
func (s *Screen) Resize(width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator.Resize(width, height)
	setSize(s.master, width, height)
}

// HangUp closes the terminal.
func (s *Screen) HangUp() { s.daemon.Check(s.master.Close()) }

// Exits waits for the command to end with a status.
func (s *Screen) Exits(status int) {
	s.daemon.T.Helper()
	if err := s.Cmd.Wait(); s.Cmd.ProcessState.ExitCode() != status {
		s.daemon.T.Errorf("it ended with %v, want status %d:\n%s", err, status, s.Text())
	}
}
