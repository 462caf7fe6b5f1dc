package system

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// RunOnTerminal returns once the program has exited, whatever signals come. The terminal
// sends it those of the keyboard itself, and any other is passed on.
func RunOnTerminal(command []string, dir string, env []string) error {
	program := exec.Command(command[0], command[1:]...)
	program.Dir = dir
	program.Env = append(program.Environ(), env...)
	program.Stdin = os.Stdin
	program.Stdout = os.Stdout
	program.Stderr = os.Stderr
	// These are caught, and not ignored, since the program would inherit that. They stay so afterwards, while the caller tidies up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGQUIT)
	toPass := make(chan os.Signal, 1)
	signal.Notify(toPass, syscall.SIGTERM, syscall.SIGHUP)
	defer term.Lend(os.Stdin)()
	if err := program.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- program.Wait() }()
	for {
		select {
		case err := <-exited:
			return err
		case received := <-toPass:
			_ = program.Process.Signal(received) // it may have just exited
		}
	}
}
