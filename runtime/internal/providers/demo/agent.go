// Package demo is a scripted agent that speaks ACP, so that Reeve can be tried
// without an account. It has no model, and reads, writes and runs nothing.
package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type object = jsonrpc.Object

type agent struct {
	turns sync.WaitGroup

	mu      sync.Mutex
	out     *json.Encoder
	session string
	tools   toolServer
	cancels map[string]context.CancelFunc // of the latest turn and its subagents, by session
	used    int                           // words of its conversation, which it passes off as tokens
	lastID  int                           // of our requests and tool calls
	waiting map[string]chan string        // gets the chosen option, by request id
}

// Serve is the agent's whole life. It returns when its input ends.
func Serve(in io.Reader, out io.Writer) error {
	a := &agent{out: json.NewEncoder(out), cancels: map[string]context.CancelFunc{}, waiting: map[string]chan string{}}
	ctx, cancel := context.WithCancel(context.Background())
	defer a.turns.Wait()
	defer cancel()
	for messages := json.NewDecoder(in); ; {
		var m jsonrpc.Message
		if err := messages.Decode(&m); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		a.receive(ctx, m)
	}
}

func (a *agent) receive(ctx context.Context, m jsonrpc.Message) {
	var body struct {
		SessionID string                  `json:"sessionId"`
		Servers   []toolServer            `json:"mcpServers"`
		Prompt    []struct{ Text string } `json:"prompt"`
		Outcome   struct {
			OptionID string `json:"optionId"`
		} `json:"outcome"`
	}
	// A message has params or a result, and what it lacks stays empty.
	_ = json.Unmarshal(m.Params, &body)
	_ = json.Unmarshal(m.Result, &body)

	a.mu.Lock()
	defer a.mu.Unlock()
	if len(body.Servers) > 0 {
		a.tools = body.Servers[0]
	}
	switch m.Method {
	case "":
		if chosen := a.waiting[string(m.ID)]; chosen != nil {
			delete(a.waiting, string(m.ID))
			chosen <- body.Outcome.OptionID
		}
	case "initialize":
		a.reply(m.ID, object{"protocolVersion": 1, "agentCapabilities": object{"loadSession": true, "mcpCapabilities": object{"http": true}}})
	case "session/new":
		a.session = "demo-" + strings.ToLower(rand.Text())
		a.reply(m.ID, object{"sessionId": a.session})
	case "session/load":
		a.session = body.SessionID
		a.reply(m.ID, object{})
	case "session/prompt":
		turn, cancel := context.WithCancel(ctx)
		a.cancels = map[string]context.CancelFunc{a.session: cancel}
		s := stage{turn: turn, agent: a, session: a.session}
		var prompt strings.Builder
		for _, part := range body.Prompt {
			prompt.WriteString(part.Text)
		}
		a.turns.Go(func() {
			defer cancel()
			s.fill(prompt.String())
			scriptFor(prompt.String())(s)
			a.mu.Lock()
			defer a.mu.Unlock()
			a.reply(m.ID, object{"stopReason": s.stopReason()})
		})
	case "session/cancel":
		if cancel := a.cancels[body.SessionID]; cancel != nil {
			cancel()
		}
	default:
		a.send(object{"id": m.ID, "error": jsonrpc.Error{Code: jsonrpc.MethodNotFound, Message: "the demo is a script, and has no " + m.Method}})
	}
}

// The methods below need the lock.

func (a *agent) nextID() string {
	a.lastID++
	return strconv.Itoa(a.lastID)
}

func (a *agent) reply(id json.RawMessage, result object) { a.send(object{"id": id, "result": result}) }

func (a *agent) send(m object) {
	m["jsonrpc"] = "2.0"
	_ = a.out.Encode(m) // if Reeve has gone, the input ends too
}
