package git

import "syscall"

// attributes have git end with the daemon, and take its locks along, so that none is still at work while the next clears up.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
