//go:build !unix

package notify

import "os/exec"

// killAsGroup has no process groups to use here, so only the command itself is killed.
func killAsGroup(*exec.Cmd) {}
