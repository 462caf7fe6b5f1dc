// Package client talks to a Reeve daemon over its HTTP API.
//
// A refusal is a *record.Problem, so errors.Is(err, record.RequestClosed) and
// the like tell them apart. The package knows nothing of the daemon's insides.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

// maxProblem is how much of a refusal is read. One may hold a whole request.
const maxProblem = 128 << 20

// maxAttempts is how often one request is sent.
const maxAttempts = 3

// ErrNoDaemon says that no daemon could be reached.
var ErrNoDaemon = errors.New("no daemon is running")

// Client is a connection to one daemon. It is safe for concurrent use.
type Client struct {
	url   string
	base  string // of its requests, which is url unless it dials a socket
	token string
	http  *http.Client
}

// New returns a client of the daemon at baseURL.
func New(baseURL, token string) *Client {
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 16,
	}
	if address, err := url.Parse(baseURL); err == nil {
		transport.DisableCompression = net.ParseIP(address.Hostname()).IsLoopback() // there it would only cost time
		if address.Scheme == "https" {
			transport.Proxy = http.ProxyFromEnvironment // without TLS, a proxy would read the token
		}
	}
	baseURL = strings.TrimRight(baseURL, "/")
	return &Client{url: baseURL, base: baseURL, token: token, http: &http.Client{Transport: transport}}
}

// newLocal does not use the daemon's port, which anyone can take while the daemon is down, and would then be sent the token.
func newLocal(dir datadir.Dir, announcedURL, token string) *Client {
	c := New("http://127.0.0.1", token)
	c.url = announcedURL
	c.http.Transport.(*http.Transport).DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return datadir.Dial(ctx, dir.Socket())
	}
	return c
}

// Find returns a client of the daemon that serves a data directory. For "" that
// is the one at $REEVE_URL, with $REEVE_TOKEN, or else the default directory's.
func Find(dataDir string) (*Client, error) {
	if address := os.Getenv("REEVE_URL"); address != "" && dataDir == "" {
		if parsed, err := url.Parse(address); err != nil || parsed.Host == "" {
			return nil, fmt.Errorf("REEVE_URL is %q, and must be a URL such as http://127.0.0.1:7373", address)
		}
		token := strings.TrimSpace(os.Getenv("REEVE_TOKEN"))
		if token == "" {
			return nil, errors.New("REEVE_URL is set but REEVE_TOKEN is not: set it to the contents of that daemon's token file")
		}
		return New(address, token), nil
	}
	dir := datadir.Dir(dataDir)
	if dir == "" {
		var err error
		dir, err = datadir.Default()
		if err != nil {
			return nil, err
		}
	}
	daemon, running := dir.Daemon()
	if !running {
		return nil, fmt.Errorf("%w on %s", ErrNoDaemon, dir)
	}
	if daemon.Socket == "" {
		return nil, fmt.Errorf("the daemon on %s is of an earlier release: end it with 'kill %d', and start this one", dir, daemon.PID)
	}
	token, err := dir.Token()
	return newLocal(dir, daemon.URL, token), err
}

// Close releases the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }
