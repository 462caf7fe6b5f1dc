// Package client talks to a Reeve daemon over its HTTP API.
//
// A refusal is a *record.Problem, so errors.Is(err, record.RequestClosed) and
// the like tell them apart. The package knows nothing of the daemon's insides.
package client

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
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

// Option changes one request.
type Option func(http.Header)

// IdempotencyKey makes a request that creates safe to repeat, even across a restart of the daemon.
func IdempotencyKey(key string) Option {
	return func(header http.Header) { header.Set("Idempotency-Key", key) }
}

// keyed gives a request a key of its own, unless its caller has one.
func keyed(options []Option) []Option {
	return append([]Option{IdempotencyKey(rand.Text())}, options...)
}

// open sends a request, and returns the body of a successful reply.
func (c *Client) open(ctx context.Context, method, path string, body any, options ...Option) (io.ReadCloser, error) {
	var encoded bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false) // which would make a prompt full of markup six times as large
		if err := encoder.Encode(body); err != nil {
			return nil, err
		}
	}
	header := http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	for _, option := range options {
		option(header)
	}
	reply, err := c.send(ctx, method, path, header, encoded.Bytes())
	if isUnreachable(err) && ctx.Err() == nil {
		return nil, fmt.Errorf("%w at %s", ErrNoDaemon, c.url)
	} else if err != nil {
		return nil, err
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply.Body, nil
	}
	defer reply.Body.Close()
	var problem record.Problem
	if json.NewDecoder(io.LimitReader(reply.Body, maxProblem)).Decode(&problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("%s answered %s, which is not how Reeve answers", c.url, reply.Status)
	}
	return nil, &problem
}

// send tries again if the connection is dropped with no reply, as a daemon that restarts does to a request that it has not
// read. That is safe, since whatever starts work has a key.
func (c *Client) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	var dropped error
	for range maxAttempts {
		request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header = header
		reply, err := c.http.Do(request)
		switch {
		case isUnreachable(err) && dropped != nil:
			return nil, dropped // the daemon may have done it before it died
		case err == nil || isUnreachable(err) || ctx.Err() != nil:
			return reply, err
		}
		dropped = err
	}
	return nil, dropped
}

func isUnreachable(err error) bool {
	failure, _ := errors.AsType[*net.OpError](err)
	return failure != nil && failure.Op == "dial" || errors.Is(err, fs.ErrNotExist)
}

// call sends a request, and decodes its reply.
func call[T any](ctx context.Context, c *Client, method, path string, body any, options ...Option) (result T, _ error) {
	reply, err := c.open(ctx, method, path, body, options...)
	if err != nil {
		return result, err
	}
	defer reply.Close()
	encoded, err := io.ReadAll(reply)
	if err == nil && len(encoded) > 0 {
		err = json.Unmarshal(encoded, &result)
	}
	return result, err
}

// callForItems is call for a list that has only one page.
func callForItems[T any](ctx context.Context, c *Client, method, path string, body any) ([]T, error) {
	page, err := call[record.Page[T]](ctx, c, method, path, body)
	return page.Items, err
}

func pathOf(kind record.Kind, id string) string {
	return "/v1/" + kind.Name() + "s/" + url.PathEscape(kind.ID(id))
}

// query returns the query of these names and values, less those that are empty.
func query(pairs ...string) string {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Set(pair[0], pair[1])
		}
	}
	return "?" + values.Encode()
}

func trueOrEmpty(isSet bool) string {
	if isSet {
		return "true"
	}
	return ""
}

func numberOrEmpty(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
