package process

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// command is a Spec as CreateProcess takes it.
type command struct{ program, line, environment, dir *uint16 }

func newCommand(spec Spec) (c command, err error) {
	program, err := FindProgram(spec)
	if err != nil {
		return c, err
	}
	line := windows.ComposeCommandLine(slices.Concat([]string{program}, spec.Command[1:]))
	env := spec.Env
	if isBatch(program) {
		if strings.HasPrefix(spec.Dir, `\\`) {
			return c, fmt.Errorf("%s is a batch file, which cannot run in a network directory: give %s a drive letter", program, spec.Dir)
		}
		line, err = batchLine(program, spec.Command[1:])
		if err != nil {
			return c, err
		}
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return c, err
		}
		// Or the launcher's "node" would be looked for in the thread's directory first.
		program = filepath.Join(system, "cmd.exe")
		env = append(slices.Clip(env), "NoDefaultCurrentDirectoryInExePath=1")
	}
	var errs [4]error
	c.program, errs[0] = windows.UTF16PtrFromString(program)
	c.line, errs[1] = windows.UTF16PtrFromString(line)
	c.dir, errs[2] = windows.UTF16PtrFromString(spec.Dir)
	c.environment, errs[3] = environmentBlock(env)
	return c, errors.Join(errs[:]...)
}

// environmentBlock is sorted by name, as Windows requires.
func environmentBlock(env []string) (*uint16, error) {
	// Environ keeps the last of each name, whatever its case, and adds SYSTEMROOT, without
	// which sockets fail. Given nil, it would return the daemon's own environment.
	env = (&exec.Cmd{Env: append([]string{}, env...)}).Environ()
	nameOf := func(entry string) string {
		name, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(name)
	}
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	var block []uint16
	for _, entry := range env {
		wide, err := windows.UTF16FromString(entry)
		if err != nil {
			return nil, err
		}
		block = append(block, wide...)
	}
	return &append(block, 0)[0], nil
}
