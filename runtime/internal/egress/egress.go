// Package egress is a sandbox's only way out: an HTTP proxy, and ports that lead to those of this machine.
//
// It asks before each connection, and does not know who answers.
package egress

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/consent"
)

const (
	// maxConnections is how many one listener serves at once. More wait to be accepted.
	maxConnections = 512
	headerTimeout  = 30 * time.Second
	idleTimeout    = 90 * time.Second
)

// Gate reports whether a host may be reached, and may wait for a person. The host has its port, and is as consent.CheckHost gives it.
type Gate func(ctx context.Context, host string) bool

// Proxy serves one sandbox, for as long as its process lasts.
type Proxy struct {
	admit   Gate
	forward *httputil.ReverseProxy
}

var discard = log.New(io.Discard, "", 0)

// New returns a proxy that goes out through the one in this process's environment, if that names any.
func New(admit Gate) *Proxy {
	return &Proxy{admit: admit, forward: &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }, // which it would have tidied
		Transport:     newTransport(),
		FlushInterval: -1,
		ErrorLog:      discard,
		ErrorHandler:  func(w http.ResponseWriter, r *http.Request, err error) { unreachable(w, r.Host, err) },
	}}
}

// Serve is the proxy. It returns once the listener is closed.
func (p *Proxy) Serve(listener net.Listener) {
	server := &http.Server{Handler: p, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, ErrorLog: discard}
	_ = server.Serve(limit(listener))
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tunnels := r.Method == http.MethodConnect
	host := r.URL.Host
	if r.URL.Port() == "" {
		host = net.JoinHostPort(r.URL.Hostname(), map[string]string{"http": "80", "https": "443"}[r.URL.Scheme])
	}
	host, err := consent.CheckHost(host)
	if _, port := consent.SplitHost(host); err != nil || port == "" || host[0] == '*' {
		http.Error(w, "Reeve's proxy takes a CONNECT, or a request for a whole URL", http.StatusBadRequest)
		return
	}
	switch {
	case !p.admit(r.Context(), host):
		http.Error(w, fmt.Sprintf("Reeve's sandbox was not allowed to reach %s", host), http.StatusForbidden)
	case tunnels:
		tunnel(w, r, host)
	default:
		p.forward.ServeHTTP(w, r)
	}
}

func tunnel(w http.ResponseWriter, r *http.Request, host string) {
	outside, err := connect(r.Context(), host)
	if err != nil {
		unreachable(w, host, err)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // it has them all
	if _, err := io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	if _, err := outside.Write(early); err == nil {
		join(inside, outside)
	}
}

func unreachable(w http.ResponseWriter, host string, err error) {
	http.Error(w, fmt.Sprintf("Reeve's proxy could not reach %s: %v", host, err), http.StatusBadGateway)
}

// Forward joins each connection to one host. It returns once the listener is closed.
func (p *Proxy) Forward(listener net.Listener, host string) {
	listener = limit(listener)
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			if !p.admit(context.Background(), host) {
				return
			}
			if outside, err := dialPort(host); err == nil {
				defer outside.Close()
				join(inside, outside)
			}
		}()
	}
}

// join returns once both have said all that they will, or either has failed.
func join(a, b net.Conn) {
	var copies sync.WaitGroup
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, can := to.(halfCloser); err != nil || !can || half.CloseWrite() != nil {
			_ = to.Close()
		}
	}
	copies.Go(func() { pass(a, b) })
	pass(b, a)
	copies.Wait()
}

type halfCloser interface{ CloseWrite() error }
