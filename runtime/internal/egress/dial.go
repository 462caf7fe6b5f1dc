package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"github.com/reeve-runtime/reeve/actors/consent"
)

const dialTimeout = 30 * time.Second

// upstreamOf is a variable for the tests, since the standard library reads the environment once.
var upstreamOf = http.ProxyFromEnvironment

func newTransport() http.RoundTripper {
	direct := &http.Transport{DialContext: dial, DisableCompression: true, IdleConnTimeout: idleTimeout}
	proxied := &http.Transport{Proxy: upstreamOf, DisableCompression: true, IdleConnTimeout: idleTimeout}
	return roundTripper(func(r *http.Request) (*http.Response, error) {
		if upstream, err := upstreamOf(r); upstream == nil && err == nil {
			return direct.RoundTrip(r)
		}
		return proxied.RoundTrip(r)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func dial(ctx context.Context, network, host string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	name, _ := consent.SplitHost(host)
	if _, err := netip.ParseAddr(name); err != nil && !consent.IsLoopback(name) {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return checkResolved(address) }
	}
	return dialer.DialContext(ctx, network, host)
}

// dialPort tries both of localhost's addresses, as a rule covers both. A server that is told to listen there, as Node's are, may take either.
func dialPort(host string) (net.Conn, error) {
	conn, err := dial(context.Background(), "tcp", host)
	if name, port := consent.SplitHost(host); err != nil && name == "127.0.0.1" {
		return dial(context.Background(), "tcp", net.JoinHostPort("::1", port))
	}
	return conn, err
}

// ownAddresses is a variable for the tests.
var ownAddresses = net.InterfaceAddrs

var errLocalAddress = errors.New("its name leads to this machine, or to a link-local address: allow that address itself, if it is meant")

// checkResolved keeps whoever controls an allowed name from pointing it at this machine's services, or at a cloud's credentials.
func checkResolved(address string) error {
	resolved, err := netip.ParseAddrPort(address)
	if to := resolved.Addr().Unmap(); err == nil && (to.IsLoopback() || to.IsUnspecified() || to.IsLinkLocalUnicast() || isOwn(to)) {
		return errLocalAddress
	}
	return err
}

func isOwn(address netip.Addr) bool {
	all, _ := ownAddresses() // some systems do not say
	return slices.ContainsFunc(all, func(own net.Addr) bool {
		network, isIP := own.(*net.IPNet)
		return isIP && network.IP.Equal(address.AsSlice())
	})
}

// connect opens a tunnel's far end.
func connect(ctx context.Context, host string) (net.Conn, error) {
	upstream, err := upstreamOf(&http.Request{URL: &url.URL{Scheme: "https", Host: host}})
	if err != nil {
		return nil, errors.New("the daemon's own proxy setting is not a URL") // which may have a password
	}
	if upstream == nil {
		return dial(ctx, "tcp", host)
	}
	conn, err := dialUpstream(ctx, upstream)
	if err != nil {
		return nil, err
	}
	if err := askForTunnel(conn, upstream.User, host); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func dialUpstream(ctx context.Context, upstream *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	switch upstream.Scheme {
	case "http":
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
	case "https":
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
	}
	return nil, fmt.Errorf("the daemon's own proxy speaks %s, and a sandbox can go out only through http or https", upstream.Scheme)
}

func askForTunnel(conn net.Conn, user *url.Userinfo, host string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: host}, Host: host, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := errors.Join(conn.SetDeadline(time.Now().Add(dialTimeout)), request.Write(conn)); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the daemon's own proxy said %s", reply.Status)
	}
	return conn.SetDeadline(time.Time{})
}

// byteByByte keeps a buffer from reading past a reply, into what the host has said.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }
