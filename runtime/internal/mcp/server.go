// Package mcp is the endpoint at which one session's provider finds Reeve's tools, over the Model
// Context Protocol. It runs in the shim, so that its address outlasts the daemon.
//
// It owns the protocol and the token, and knows nothing of what any tool does.
package mcp

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// bodyTimeout is how long a provider may take to send a message.
const bodyTimeout = 30 * time.Second

// Offer is what an endpoint serves.
type Offer struct {
	Tools        []record.Tool
	Version      string
	MaxBodyBytes int64
}

// Call waits for a tool's result. It fails only if ctx ends, which it does once nobody is listening.
type Call func(ctx context.Context, tool string, arguments json.RawMessage) (content json.RawMessage, failed bool, _ error)

// Server is the endpoint. It keeps no MCP sessions, so there is none to outlive its provider.
type Server struct {
	offer    Offer
	token    string
	call     Call
	protocol func() http.Handler

	mu       sync.Mutex
	inFlight map[string]*waiting // by the id of their message
}

// waiting is one message from the provider. Its ctx ends once nobody is listening for the reply, which the SDK's own does not always.
type waiting struct {
	ctx    context.Context
	cancel context.CancelFunc
}

type waitingKey struct{}

// New returns the endpoint for those who have the token.
func New(offer Offer, token string, call Call) *Server {
	s := &Server{offer: offer, token: token, call: call, inFlight: map[string]*waiting{}}
	s.protocol = sync.OnceValue(s.newProtocol)
	return s
}

func (s *Server) newProtocol() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: provider.ToolServer, Version: s.offer.Version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, tool := range s.offer.Tools {
		server.AddTool(&sdk.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema}, s.handleCall)
	}
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: s.offer.MaxBodyBytes})
}

func (s *Server) handleCall(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	content, failed, err := s.call(ctx.Value(waitingKey{}).(*waiting).ctx, request.Params.Name, request.Params.Arguments)
	if err != nil {
		content = encodeProblem(record.Unavailable, "the call was cancelled; what it had already done stands")
		failed = true
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(content)}}, StructuredContent: content, IsError: failed}, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(bodyTimeout)) // first, since the server reads the body of a refusal too
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1 {
		refuse(w, http.StatusUnauthorized, record.Unauthorized, "this needs the session's token, which Reeve gives to the provider that it starts")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, s.offer.MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, record.TooLarge, fmt.Sprintf("the message is larger than max_body_bytes, which is %d", s.offer.MaxBodyBytes))
		return
	}
	if err != nil {
		refuse(w, http.StatusUnprocessableEntity, record.Invalid, "the message could not be read: "+err.Error())
		return
	}
	_ = connection.SetReadDeadline(time.Time{})
	message := &waiting{}
	message.ctx, message.cancel = context.WithCancel(r.Context())
	defer message.cancel()
	untrack := s.track(message, body)
	defer untrack()

	r = r.WithContext(context.WithValue(r.Context(), waitingKey{}, message))
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.protocol().ServeHTTP(w, r)
}

func encodeProblem(code record.Code, detail string) json.RawMessage {
	encoded, _ := json.Marshal(record.Problem{Code: code, Detail: detail}) // it is two strings
	return encoded
}

func refuse(w http.ResponseWriter, status int, code record.Code, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_, _ = w.Write(encodeProblem(code, detail))
}

// track lets a later cancellation notice find a call, and passes such a notice on.
// All that it ends is a wait: what the call has already done stands.
func (s *Server) track(w *waiting, body []byte) (untrack func()) {
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // the SDK says what is wrong with it
	id := string(message.ID)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch message.Method {
	case "tools/call":
		s.inFlight[id] = w
	case "notifications/cancelled":
		if cancelled := s.inFlight[string(message.Params.RequestID)]; cancelled != nil {
			cancelled.cancel()
		}
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.inFlight[id] == w {
			delete(s.inFlight, id)
		}
	}
}
