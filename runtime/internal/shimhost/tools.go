package shimhost

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/mcp"
)

// headerTimeout and idleTimeout bound a connection that sends no request.
const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 5 * time.Minute
)

// endpoint is where the provider calls Reeve's tools. The host's lock guards it.
type endpoint struct {
	server  *http.Server
	callers map[shim.CallerID]chan shim.Reply
}

func (h *Host) serveTools() (provider.Tools, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return provider.Tools{}, fmt.Errorf("serving Reeve's tools: %w", err)
	}
	tools := provider.Tools{URL: "http://" + listener.Addr().String() + "/mcp", Token: rand.Text()}
	server := &http.Server{
		Handler: mcp.New(h.spec.Offer, tools.Token, h.call), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.endpoint = &endpoint{server: server, callers: map[shim.CallerID]chan shim.Reply{}}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	return tools, nil
}

func (h *Host) call(ctx context.Context, tool string, arguments json.RawMessage) (content json.RawMessage, failed bool, _ error) {
	replies := make(chan shim.Reply, 1)
	h.mu.Lock()
	h.lastCaller++
	caller := h.lastCaller
	h.endpoint.callers[caller] = replies
	h.stepLocked(shim.Called{Caller: caller, Tool: tool, Arguments: arguments})
	h.mu.Unlock()

	select {
	case reply := <-replies:
		return reply.Content, reply.Failed, nil
	case <-ctx.Done():
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.endpoint.callers, caller)
	h.stepLocked(shim.HungUp{Caller: caller})
	return nil, false, ctx.Err()
}

func (e *endpoint) reply(reply shim.Reply) {
	e.callers[reply.Caller] <- reply
	delete(e.callers, reply.Caller)
}

func (e *endpoint) close() {
	if e != nil {
		_ = e.server.Close()
	}
}
