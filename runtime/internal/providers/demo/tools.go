package demo

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/record"
)

// toolServer is where Reeve's own tools are, as the handshake gives it.
type toolServer struct {
	URL     string
	Headers []struct{ Name, Value string }
}

// direct ignores any proxy in the environment: the server is on this machine.
var direct = &http.Transport{}

func (t toolServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for _, header := range t.Headers {
		r.Header.Set(header.Name, header.Value)
	}
	return direct.RoundTrip(r)
}

// call really uses one of Reeve's tools, and says why if that fails.
func (s stage) call(tool string, arguments object) {
	if err := s.try(tool, arguments); err != nil {
		s.say("Reeve refused " + tool + ": " + err.Error() + ". ")
	}
}

func (s stage) try(tool string, arguments object) error {
	s.agent.mu.Lock()
	server := s.agent.tools
	s.agent.mu.Unlock()
	transport := &mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: server}, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "demo"}, nil).Connect(s.turn, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	result, err := session.CallTool(s.turn, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil || !result.IsError {
		return err
	}
	var problem record.Problem
	encoded, err := json.Marshal(result.StructuredContent)
	return errors.Join(err, json.Unmarshal(encoded, &problem), &problem)
}
