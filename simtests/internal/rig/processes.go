package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ProcessesOf returns the command line of each process that has this HOME, which
// neither setsid nor a double fork sheds. The daemon, if there is one, is left out.
func ProcessesOf(home string, daemon *exec.Cmd) map[int]string {
	found := map[int]string{}
	for _, entry := range Must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || daemon != nil && pid == daemon.Process.Pid {
			continue
		}
		read := func(name string) []string {
			text, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), name)) // it may have just ended, or be another user's
			return strings.Split(string(text), "\x00")
		}
		if slices.Contains(read("environ"), "HOME="+home) {
			found[pid] = strings.TrimSpace(strings.Join(read("cmdline"), " "))
		}
	}
	return found
}
