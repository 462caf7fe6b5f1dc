package jsonrpc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// failing is a handler that fails everything with one error.
type failing struct{ err error }

func (h failing) Request(*provider.Step, Message) error      { return h.err }
func (h failing) Notification(*provider.Step, Message) error { return h.err }

func TestDecode(t *testing.T) {
	odd := errors.New("odd")
	for name, test := range map[string]struct {
		line    string
		handler error
		reply   string
		garbage bool
	}{
		"a request that is taken": {line: `{"id":0,"method":"m"}`},
		"an unknown request": {
			line: `{"id":"a","method":"m"}`, handler: fmt.Errorf("wrapped: %w", Unknown("m")),
			reply: `{"id":"a","error":{"code":-32601,"message":"Reeve does not implement m"}}`,
		},
		"a bad request, with id 0": {line: `{"id":0,"method":"m"}`, handler: odd, reply: `{"id":0,"error":{"code":-32602,"message":"odd"}}`},
		"a bad notification":       {line: `{"id":null,"method":"m"}`, handler: odd, garbage: true},
		"a reply to nothing":       {line: `{"id":9,"result":{}}`},
		"other JSON":               {line: `{"level":"info"}`, garbage: true},
		"no JSON":                  {line: `starting`, garbage: true},
	} {
		t.Run(name, func(t *testing.T) {
			step, err := new(Peer).Decode([]byte(test.line), failing{test.handler})
			if reply := string(bytes.Join(step.Lines, nil)); reply != test.reply || (err != nil) != test.garbage {
				t.Errorf("replied %q, with the error %v", reply, err)
			}
		})
	}
}

func TestEachCallGetsItsOwnReplyOnce(t *testing.T) {
	var (
		step provider.Step
		got  []string
	)
	peer := Peer{Version: "2.0"}
	for _, method := range []string{"a", "b", "c"} {
		Call(&peer, &step, method, nil, func(_ *provider.Step, result int, err error) {
			_, refused := errors.AsType[*Error](err)
			got = append(got, fmt.Sprint(method, " ", result, err != nil, refused))
		})
	}
	if first := string(step.Lines[0]); first != `{"jsonrpc":"2.0","id":1,"method":"a"}` {
		t.Errorf("wrote %s", first)
	}
	for _, line := range []string{`{"id":2,"result":7}`, `{"id":2,"result":8}`, `{"id":3,"result":"seven"}`, `{"id":1,"error":{"code":1}}`} {
		if _, err := peer.Decode([]byte(line), failing{}); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"b 7 false false", "c 0 true false", "a 0 true true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
