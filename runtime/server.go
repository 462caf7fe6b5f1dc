package runtime

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/httpapi"
)

const (
	// headerTimeout and idleTimeout bound a connection that sends no request.
	headerTimeout = 10 * time.Second
	idleTimeout   = 5 * time.Minute
	// lastReadWait is how long clients have to read the final changes.
	lastReadWait = time.Second
)

func (d *Daemon) serve() {
	requests, endRequests := context.WithCancel(context.Background())
	d.endRequests = endRequests
	d.server = &http.Server{
		Handler: d.handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ConnContext: httpapi.ConnContext,
		BaseContext: func(net.Listener) context.Context { return requests },
		ErrorLog:    slog.NewLogLogger(d.config.Logger.Handler(), slog.LevelWarn),
	}
	closeSilentOnShutdown(d.server)
	served := make(chan error, 2)
	serveOn := func(listener net.Listener) {
		err := d.server.Serve(listener)
		if errors.Is(err, http.ErrServerClosed) {
			err = nil
		} else {
			d.tree.Shutdown() // a daemon that cannot be reached must not go on
		}
		served <- err
	}
	go serveOn(d.listeners.port)
	go serveOn(d.listeners.socket)
	d.onClose(func() error {
		defer endRequests()
		d.stopServing(lastReadWait)
		return errors.Join(<-served, <-served)
	})
}

// closeSilentOnShutdown keeps a connection that has sent nothing, such as a browser's spare one, from holding a restart up.
func closeSilentOnShutdown(server *http.Server) {
	var silent sync.Map
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			silent.Store(conn, nil)
		} else {
			silent.Delete(conn)
		}
	}
	server.RegisterOnShutdown(func() {
		for conn := range silent.Range {
			_ = conn.(net.Conn).Close()
		}
	})
}

// stopServing gives the requests that are under way some time to finish.
func (d *Daemon) stopServing(grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if d.server.Shutdown(ctx) != nil {
		_ = d.server.Close() // it fails only on the listener, which is closed
	}
}
