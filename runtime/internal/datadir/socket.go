package datadir

import (
	"context"
	"net"
)

// Listen makes a unix socket, whose file stays when it is closed.
func Listen(socket string) (listener *net.UnixListener, _ error) {
	err := byShortPath(socket, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return listener, nil
}

// Dial connects to a unix socket.
func Dial(ctx context.Context, socket string) (conn net.Conn, _ error) {
	err := byShortPath(socket, func(address *net.UnixAddr) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address.Name)
		return err
	})
	return conn, err
}
