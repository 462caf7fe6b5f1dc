//go:build !linux

package process

import (
	"errors"
	"os"
)

// Self is this program.
const Self = "reeve"

type shim struct{ stdin, stdout, stderr, control, status, hurry *os.File }

// RunShim returns: there is no shim on this system.
func RunShim() {}

func startShim(Spec) (*shim, error) {
	return nil, errors.New("Reeve can contain an agent's processes only on Linux")
}

func (*shim) wait(Spec) {}

func unread(*os.File) int64 { return 0 }
