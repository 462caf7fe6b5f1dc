//go:build unix

package notify

import (
	"os/exec"
	"syscall"
)

// killAsGroup has a command that is cut short take its children with it. A hung one is often a script's curl.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
