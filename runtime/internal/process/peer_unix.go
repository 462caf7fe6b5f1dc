//go:build linux || darwin

package process

import (
	"errors"
	"net"
)

// Peer is the process at the other end of a unix socket.
type Peer struct{ PID, UID int }

// PeerOf asks the kernel who has connected.
func PeerOf(conn *net.UnixConn) (peer Peer, _ error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return peer, err
	}
	controlErr := raw.Control(func(fd uintptr) { peer.PID, peer.UID, err = credentialsOf(int(fd)) })
	return peer, errors.Join(controlErr, err)
}

// IsAgent reports whether the peer belongs to a session whose mark ends in suffix. A pid of zero is for a process in a namespace above, where no agent is.
func (p Peer) IsAgent(suffix string) bool { return p.PID != 0 && IsAgent(p.PID, suffix) }
