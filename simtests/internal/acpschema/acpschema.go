// Package acpschema checks what an agent writes against the JSON Schema of the Agent Client Protocol.
//
// The schema's root takes any message at all, as an extension. So each is checked against the definition for its method.
package acpschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is one version of the protocol's. It is safe for concurrent use.
type Schema struct {
	definitions json.RawMessage
	names       map[string]string // of the definitions of what an agent writes, by role

	mu       sync.Mutex
	resolved map[string]*jsonschema.Resolved
}

// Load reads a schema.json.
func Load(path string) (*Schema, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Definitions json.RawMessage `json:"$defs"`
	}
	var labels map[string]struct {
		Method string `json:"x-method"`
		Side   string `json:"x-side"`
	}
	if err := errors.Join(json.Unmarshal(text, &file), json.Unmarshal(file.Definitions, &labels)); err != nil {
		return nil, err
	}
	s := &Schema{definitions: file.Definitions, names: map[string]string{"Error": "Error"}, resolved: map[string]*jsonschema.Resolved{}}
	for name, label := range labels {
		for _, role := range []string{"Request", "Notification", "Response"} {
			// The side is the one that serves the method.
			if strings.HasSuffix(name, role) && label.Method != "" && (label.Side == "agent") == (role == "Response") {
				s.names[role+" "+label.Method] = name
			}
		}
	}
	return s, nil
}

type message struct {
	JSONRPC               string
	ID                    json.RawMessage
	Method                string
	Params, Result, Error any
}

// Check is given all the lines that each side has written, and says what is wrong with the agent's.
func (s *Schema) Check(byClient, byAgent string) (faults error) {
	unanswered := map[string]string{} // methods, by id
	for line := range strings.Lines(byClient) {
		var m message
		if json.Unmarshal([]byte(line), &m) == nil && m.Method != "" && m.ID != nil {
			unanswered[string(m.ID)] = m.Method
		}
	}
	for line := range strings.Lines(byAgent) {
		if err := s.checkLine(line, unanswered); err != nil {
			faults = errors.Join(faults, fmt.Errorf("%.500s: %.1000s", line, err.Error()))
		}
	}
	return faults
}

func (s *Schema) checkLine(line string, unanswered map[string]string) error {
	var m message
	if err := json.Unmarshal([]byte(line), &m); err != nil {
		return err
	}
	switch {
	case m.JSONRPC != "2.0":
		return errors.New("it is not JSON-RPC 2.0")
	case m.Method != "" && m.ID == nil:
		return s.validate("Notification "+m.Method, m.Params)
	case m.Method != "":
		return s.validate("Request "+m.Method, m.Params)
	}
	method := unanswered[string(m.ID)]
	delete(unanswered, string(m.ID))
	switch {
	case m.Error == nil:
		return s.validate("Response "+method, m.Result)
	case m.Result != nil, method == "" && string(m.ID) != "null":
		return errors.New("it is not the one response to a request")
	}
	return s.validate("Error", m.Error)
}

func (s *Schema) validate(role string, value any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := s.names[role]
	if name == "" {
		return fmt.Errorf("an agent writes no %s", role)
	}
	if s.resolved[name] == nil {
		var root jsonschema.Schema
		if err := json.Unmarshal(fmt.Appendf(nil, `{"$ref":"#/$defs/%s","$defs":%s}`, name, s.definitions), &root); err != nil {
			return err
		}
		resolved, err := root.Resolve(nil)
		if err != nil {
			return err
		}
		s.resolved[name] = resolved
	}
	return s.resolved[name].Validate(value)
}
