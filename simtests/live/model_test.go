//go:build live && linux

package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	maxModelRequests = 100
	maxModelBody     = 8 << 20

	// What each reply reports as its usage. The cached tokens are among the input.
	inputTokens, cachedTokens, outputTokens = 100, 40, 7
)

type object = map[string]any

// reply is what the model does when it is called: it speaks, calls tools or fails.
type reply struct {
	thought string
	text    string
	calls   []call
	refusal string // the message of an HTTP error
	status  int    // of that error, if it is not 400
	cutOff  bool   // by the limit on its length

	headers   map[string]string
	errorType string // of a refusal, if it is not about the request
}

type call struct {
	namespace string
	tool      string
	arguments object
	freeform  string // in place of arguments
}

func say(text string) reply   { return reply{text: text} }
func use(calls ...call) reply { return reply{calls: calls} }

// asking is a request to the model, whatever its wire.
type asking struct {
	model    string
	hasTools bool
	messages []message
	body     string // all of it, with the system prompt and the tools
}

type message struct{ role, text string } // the role is user, tool, or any other

func (a asking) texts(role string) string {
	var texts []string
	for _, m := range a.messages {
		if m.role == role {
			texts = append(texts, m.text)
		}
	}
	return strings.Join(texts, "\n")
}

// dialect is one model API.
type dialect interface {
	path() string // a pattern of http.ServeMux
	read(path string, body []byte) (asking, error)
	// events returns a reply's server-sent events. A string is sent as it is, and anything else as JSON.
	events(id string, r reply) []any
}

// model is a scripted model server. It picks a reply by what the conversation
// holds and not by counting requests, since providers make some of their own.
type model struct {
	t   *testing.T
	url string
	mux *http.ServeMux

	mutex   sync.Mutex
	scripts map[string][]reply // by prompt
	asked   []asking
}

func newModel(t *testing.T, d dialect) *model {
	m := &model{t: t, mux: http.NewServeMux(), scripts: map[string][]reply{}}
	m.speak(d)
	server := httptest.NewServer(m.mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) speak(d dialect) {
	m.mux.HandleFunc("POST "+d.path(), func(w http.ResponseWriter, r *http.Request) { m.serve(d, w, r) })
}

var promptPattern = regexp.MustCompile(`Carry out script \d+\.`)

// prompt returns a new prompt, which the model answers with these replies in turn. A child
// that says one as its last words thereby scripts what its parent does on hearing them.
func (m *model) prompt(replies ...reply) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	prompt := fmt.Sprintf("Carry out script %03d.", len(m.scripts)+1)
	m.scripts[prompt] = replies
	return prompt
}

// rescript gives a prompt other replies.
func (m *model) rescript(prompt string, replies ...reply) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.scripts[prompt] = replies
}

func (m *model) saw(prompt string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.ContainsFunc(m.asked, func(a asking) bool { return strings.Contains(a.texts("user"), prompt) })
}

// lastAsked returns the latest request that had this prompt in it.
func (m *model) lastAsked(prompt string) asking {
	m.t.Helper()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, a := range slices.Backward(m.asked) {
		if a.hasTools && strings.Contains(a.texts("user"), prompt) {
			return a
		}
	}
	m.t.Fatalf("the model never saw %q", prompt)
	return asking{}
}

func (m *model) serve(d dialect, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxModelBody))
	if err != nil {
		return // its provider was stopped or killed
	}
	a, err := d.read(r.URL.Path, body)
	if err != nil {
		m.t.Errorf("the model cannot read a request: %v", err)
	}
	a.body = string(body)
	id, next := m.choose(a)
	for name, value := range next.headers {
		w.Header().Set(name, value)
	}
	if next.refusal != "" {
		problem := object{"type": cmp.Or(next.errorType, "invalid_request_error"), "message": next.refusal}
		http.Error(w, toJSON(object{"error": problem}), cmp.Or(next.status, http.StatusBadRequest))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range d.events(id, next) {
		data, isText := event.(string)
		if !isText {
			data = toJSON(event)
		}
		name := ""
		if fields, _ := event.(object); fields["type"] != nil {
			name = fmt.Sprintf("event: %s\n", fields["type"])
		}
		if _, err := fmt.Fprintf(w, "%sdata: %s\n\n", name, data); err != nil {
			return
		}
	}
}

// choose finds the latest prompt, and passes over as many of its replies as have had their tool results.
func (m *model) choose(a asking) (id string, next reply) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.asked) == maxModelRequests {
		return "", reply{refusal: "too many requests for one test"}
	}
	m.asked = append(m.asked, a)
	id = fmt.Sprint(len(m.asked))
	if !a.hasTools {
		return id, say("A title")
	}
	results := 0
	for _, said := range slices.Backward(a.messages) {
		if said.role == "tool" {
			results++
		}
		if prompts := promptPattern.FindAllString(said.text, -1); said.role == "user" && prompts != nil {
			for _, r := range m.scripts[prompts[len(prompts)-1]] {
				if results <= 0 {
					return id, r
				}
				results -= len(r.calls)
			}
			return id, reply{refusal: "the script has run out"}
		}
	}
	return id, reply{refusal: "no prompt has a script"}
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
