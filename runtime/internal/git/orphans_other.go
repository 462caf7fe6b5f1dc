//go:build !linux

package git

import "os/exec"

func (*Repository) tie(*exec.Cmd) (untie func(), _ error) { return func() {}, nil }

func awaitOrphans(string) error { return nil }
