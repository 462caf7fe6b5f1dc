//go:build live && linux

package live

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// maxResponse is far more than any list that these tests make.
const maxResponse = 8 << 20

// outcome is how a command of the CLI ended.
type outcome struct {
	status         int
	stdout, stderr string
}

// start runs a command of the CLI in the project, and returns a function that waits for it.
func (w *world) start(args ...string) (wait func() outcome) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Env = w.env
	cmd.Dir = w.project
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	w.t.Cleanup(cancel)
	w.must(cmd.Start())
	return func() outcome {
		_ = cmd.Wait() // the status says it all
		return outcome{cmd.ProcessState.ExitCode(), strings.TrimSpace(stdout.String()), stderr.String()}
	}
}

// reeve runs a command of the CLI that must succeed, and returns its output.
func (w *world) reeve(args ...string) string {
	w.t.Helper()
	o := w.start(args...)()
	if o.status != 0 {
		w.t.Fatalf("reeve %s: %+v", strings.Join(args, " "), o)
	}
	return o.stdout
}

// request calls the HTTP API, and returns the status.
func (w *world) request(method, path string, body, result any) int {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var payload io.Reader
	if body != nil {
		payload = strings.NewReader(toJSON(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, w.url+"/v1/"+path, payload)
	w.must(err)
	request.Header.Set("Authorization", "Bearer "+w.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer func() { w.must(response.Body.Close()) }()
	w.must(json.NewDecoder(io.LimitReader(response.Body, maxResponse)).Decode(result))
	return response.StatusCode
}

// api is a request that must succeed.
func api[Result any](w *world, method, path string, body any) (result Result) {
	w.t.Helper()
	var raw json.RawMessage
	if status := w.request(method, path, body, &raw); status >= http.StatusMultipleChoices {
		w.t.Fatalf("%s %s: %d %s", method, path, status, raw)
	}
	w.must(json.Unmarshal(raw, &result))
	return result
}

func get[Result any](w *world, path string) Result {
	w.t.Helper()
	return api[Result](w, http.MethodGet, path, nil)
}

func list[Item any](w *world, path string) []Item {
	w.t.Helper()
	return get[struct{ Items []Item }](w, path).Items
}

// open starts the daemon if need be, and makes a thread.
func (w *world) open(mode record.Mode) (thread string) {
	w.t.Helper()
	if w.daemon == nil {
		w.serve()
	}
	return api[record.Thread](w, http.MethodPost, "threads", record.CreateThread{Cwd: w.project, Provider: w.name, Mode: mode}).ID
}

// send begins a run in which the model gives these replies.
func (w *world) send(thread string, replies ...reply) record.Run {
	w.t.Helper()
	return w.sendText(thread, w.model.prompt(replies...))
}

func (w *world) sendText(thread, text string) record.Run {
	w.t.Helper()
	return api[record.Run](w, http.MethodPost, "threads/"+thread+"/runs", record.Send{Prompt: text})
}

// ended waits for a run to close with this status.
func (w *world) ended(run record.Run, want record.Status) record.Run {
	w.t.Helper()
	w.await("the run to end", patience, func() bool {
		run = get[record.Run](w, "runs/"+run.ID+"?wait=1s")
		return run.IsClosed()
	})
	if run.Status != want {
		w.t.Fatalf("the run is %s, want %s: %s", run.Status, want, toJSON(run))
	}
	return run
}

// pending waits for a request of this kind.
func (w *world) pending(kind record.RequestKind) record.Request {
	w.t.Helper()
	var requests []record.Request
	w.await("a request", patience, func() bool {
		requests = list[record.Request](w, "requests?status=pending")
		return len(requests) > 0
	})
	request := get[record.Request](w, "requests/"+requests[0].ID)
	if request.Kind != kind {
		w.t.Fatalf("the request is a %s, want a %s: %s", request.Kind, kind, toJSON(request))
	}
	return request
}

// session returns the session that a run started in.
func (w *world) session(run record.Run) record.Session {
	w.t.Helper()
	id := get[record.Run](w, "runs/"+run.ID).Session
	for _, session := range get[record.State](w, "threads/"+run.Thread+"/tree").Sessions {
		if session.ID == id {
			return session
		}
	}
	w.t.Fatalf("the tree lacks the session of %s", run.ID)
	return record.Session{}
}

// timeline returns the text of a thread's items of one kind.
func (w *world) timeline(thread string, kind record.ItemKind) string {
	w.t.Helper()
	var texts []string
	for _, item := range list[record.Item](w, "threads/"+thread+"/items") {
		if item.Kind == kind {
			texts = append(texts, item.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (w *world) logHistory() {
	for _, thread := range list[record.Thread](w, "threads") {
		for _, path := range []string{"threads/" + thread.ID + "/runs", "threads/" + thread.ID + "/items", "requests?thread=" + thread.ID} {
			for _, entry := range list[json.RawMessage](w, path) {
				w.t.Logf("%s", entry)
			}
		}
	}
}

func (w *world) expectText(what, text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
