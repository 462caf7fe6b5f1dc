//go:build !linux

package git

import "syscall"

func attributes() *syscall.SysProcAttr { return nil }
