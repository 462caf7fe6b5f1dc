package egress

import (
	"net"
	"sync"
)

type limitedListener struct {
	net.Listener
	slots chan struct{}
}

func limit(listener net.Listener) net.Listener {
	return limitedListener{listener, make(chan struct{}, maxConnections)}
}

func (l limitedListener) Accept() (net.Conn, error) {
	l.slots <- struct{}{}
	free := sync.OnceFunc(func() { <-l.slots })
	conn, err := l.Listener.Accept()
	if err != nil {
		free()
		return nil, err
	}
	return limitedConn{conn.(*net.TCPConn), free}, nil
}

type limitedConn struct {
	*net.TCPConn
	free func()
}

func (c limitedConn) Close() error {
	c.free()
	return c.TCPConn.Close()
}
