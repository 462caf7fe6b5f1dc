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
	"slices"
	"strconv"

	"github.com/reeve-runtime/reeve/actors/record"
)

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

// isLastingRefusal reports whether trying again cannot help.
func isLastingRefusal(err error) bool {
	_, isRefusal := errors.AsType[*record.Problem](err)
	return isRefusal && !errors.Is(err, record.Unavailable)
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
