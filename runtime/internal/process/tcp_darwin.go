package process

import "net/netip"

// IsAgentsConnection reports false: macOS does not say who has a TCP socket, but through a library that needs cgo.
func IsAgentsConnection(_, _ netip.AddrPort, _ string) bool { return false }
