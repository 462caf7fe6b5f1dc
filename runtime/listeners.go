package runtime

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// listeners are the daemon's two ways in. A restart keeps both.
type listeners struct {
	port   net.Listener
	socket net.Listener // in the data directory, where no other user can take its place
}

func (d *Daemon) listenOnPort(ctx context.Context) (err error) {
	d.listeners, err = d.inheritedListeners()
	if d.listeners.port == nil && err == nil {
		d.listeners.port, err = listen(ctx, d.config.Listen)
	}
	if isInUse(err) {
		if _, running := d.dir().Daemon(); running {
			return alreadyRunning(d.dir())
		}
		return fmt.Errorf("another program is listening on %s: stop it, or listen on another address (port 0 picks a free one)", d.config.Listen)
	} else if err != nil {
		return fmt.Errorf("cannot listen on %q, which should be an address such as 127.0.0.1:7373: %w", d.config.Listen, err)
	}
	d.closeLater(d.listeners.port)
	address := *d.listeners.port.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	d.url = "http://" + address.String()
	return nil
}

// portWait is how long an address may stay in use. A child that a killed daemon had just forked holds its port until that child's exec.
const portWait = 500 * time.Millisecond

func listen(ctx context.Context, address string) (net.Listener, error) {
	for deadline := time.Now().Add(portWait); ; time.Sleep(portWait / 50) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if !isInUse(err) || time.Now().After(deadline) {
			return listener, err
		}
	}
}

func isInUse(err error) bool {
	const inUseOnWindows = syscall.Errno(10048) // WSAEADDRINUSE, which Go does not take for EADDRINUSE
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, inUseOnWindows)
}

// listenOnSocket is for a daemon that has the data directory, and so may remove what a killed one has left.
func (d *Daemon) listenOnSocket() error {
	if d.listeners.socket == nil {
		path := d.dir().Socket()
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		socket, err := datadir.Listen(path)
		if err != nil {
			return fmt.Errorf("cannot make the socket %s: %w", path, err)
		}
		d.listeners.socket = socket
	}
	d.closeLater(d.listeners.socket)
	return nil
}

func (d *Daemon) closeLater(listener net.Listener) {
	d.onClose(func() error {
		_ = listener.Close() // the server has, if it got as far as serving
		return nil
	})
}
