// Package mcp serves Reeve's tools to agents, over the Model Context Protocol.
//
// It owns who a caller is and what it may reach: a session's token opens that
// thread's descendants, and nothing else. No tool answers a request.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

// bodyTimeout is how long a provider may take to send a message.
const bodyTimeout = 30 * time.Second

// Config is what the server needs.
type Config struct {
	*clerk.Clerk
	Tokens       Tokens
	Version      string
	MaxBodyBytes int64
}

// Server is the MCP endpoint. It keeps no MCP sessions, so there is none to outlive its provider.
type Server struct {
	Config
	protocol http.Handler

	mu       sync.Mutex
	inFlight map[messageKey]*call
	reported map[string]map[string]bool // by pending request, the threads whose waits it has ended
}

type messageKey struct{ session, id string }

// call is one message from an agent.
type call struct {
	*Server
	thread record.Thread
	caller record.Caller
	// ctx ends once nobody is listening for the reply. The SDK's own does not always.
	ctx    context.Context
	cancel context.CancelFunc
}

type callKey struct{}

// New returns the server.
func New(config Config) *Server {
	s := &Server{Config: config, inFlight: map[messageKey]*call{}, reported: map[string]map[string]bool{}}
	server := sdk.NewServer(&sdk.Implementation{Name: provider.ToolServer, Version: config.Version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	addTools(server)
	s.protocol = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: config.MaxBodyBytes})
	return s
}

// Serve handles one HTTP request. If it returns an error, it has written nothing.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, token string) error {
	c, err := s.identify(token)
	if err != nil {
		return err
	}
	link := http.NewResponseController(w)
	_ = link.SetReadDeadline(time.Now().Add(bodyTimeout)) // an embedder's writer may have none
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, s.MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return record.TooLarge.Errorf("the message is larger than max_body_bytes, which is %d", s.MaxBodyBytes)
	} else if err != nil {
		return record.Invalid.Errorf("the message could not be read: %v", err)
	}
	if err := clerk.CheckEncoding(body); err != nil {
		return err
	}
	_ = link.SetReadDeadline(time.Time{})
	c.ctx, c.cancel = context.WithCancel(r.Context())
	defer c.cancel()
	defer s.track(c, body)()

	r = r.WithContext(context.WithValue(r.Context(), callKey{}, c))
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.protocol.ServeHTTP(w, r)
	return nil
}

var errToken = record.Unauthorized.Errorf("this needs the token of an open session, which Reeve gives to the provider that it starts")

func (s *Server) identify(token string) (*call, error) {
	id, genuine := s.Tokens.sessionOf(token)
	if !genuine {
		return nil, errToken
	}
	session, err := clerk.Find[record.Session](s.Clerk, record.KindSession, id)
	if errors.Is(err, record.NotFound) || session.IsClosed() {
		return nil, errToken
	} else if err != nil {
		return nil, err
	}
	c := &call{Server: s, caller: record.Caller{Thread: session.Thread, Session: id}}
	if c.thread, err = s.Thread(session.Thread); err != nil {
		return nil, err
	}
	c.caller.Run, err = s.Store.RunningRun(session.Thread)
	return c, err
}

// track lets a later cancellation notice find a call, and passes such a notice on.
// All that it ends is a wait: what the call has already done stands.
func (s *Server) track(c *call, body []byte) (untrack func()) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // the SDK says what is wrong with it
	key := messageKey{c.caller.Session, string(message.ID)}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch message.Method {
	case "tools/call":
		s.inFlight[key] = c
	case "notifications/cancelled":
		if cancelled := s.inFlight[messageKey{c.caller.Session, string(message.Params.RequestID)}]; cancelled != nil {
			cancelled.cancel()
		}
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inFlight[key] == c {
			delete(s.inFlight, key)
		}
	}
}

// descendant returns a thread beneath the caller's. Any other does not exist, as far as the caller can tell.
func (c *call) descendant(id string) (record.Thread, error) {
	thread, err := c.Thread(id)
	within := false
	if err == nil && thread.ID != c.thread.ID {
		within, err = c.Store.Within(thread.ID, c.thread.ID)
	}
	if !within && (err == nil || errors.Is(err, record.NotFound)) {
		err = record.NotFound.Errorf("no thread %.100q was delegated from this one: use a task's child_thread, which task_list shows", id)
	}
	return thread, err
}

// task returns a task of the caller's thread, or of one beneath it.
func (c *call) task(id string) (record.Task, error) {
	task, err := clerk.Find[record.Task](c.Clerk, record.KindTask, id)
	if err == nil {
		_, err = c.descendant(task.ChildThread)
	}
	if errors.Is(err, record.NotFound) {
		err = record.NotFound.Errorf("no task %.100q was delegated from this thread: task_list shows those that were", id)
	}
	return task, err
}
