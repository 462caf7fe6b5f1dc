//go:build !linux

package confine

import "errors"

var errNotLinux = errors.New("only Linux can confine an agent, so run the daemon in a Linux container or virtual machine")

// CheckNoWrites says why the kernel cannot enforce read-only mode, if it cannot.
func CheckNoWrites() error { return errNotLinux }

// CheckSandbox says why there can be no sandbox, and how to mend that.
func CheckSandbox() error { return errNotLinux }

// Wrap returns the launch that runs a command under the plan.
func (Plan) Wrap([]string) (Launch, error) { return Launch{}, errNotLinux }

// Doors waits for a sandbox to open its doors, or to fail.
func (Launch) Doors() []Door { return nil }
