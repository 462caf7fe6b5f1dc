package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

type reply struct {
	status            int
	contentType, body string
}

func call(d *rig.Daemon, token, route, body string) reply {
	method, path, _ := strings.Cut(route, " ")
	request := rig.Must(http.NewRequestWithContext(d.Context(), method, d.URL+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d has it
	response, err := http.DefaultClient.Do(request)
	d.Check(err)
	defer response.Body.Close()
	return reply{response.StatusCode, response.Header.Get("Content-Type"), string(rig.Must(io.ReadAll(response.Body)))}
}

func position(d *rig.Daemon) string {
	for event, err := range d.Follow(d.Context(), "", "") {
		d.Check(err)
		return event.ID
	}
	return ""
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, "max_body_bytes = 30000")
	thread := d.Thread()
	d.Prompt(thread, "ask ls")
	answer := "POST /v1/requests/" + d.Asked(thread).ID + "/answer"
	patch, send := "PATCH /v1/threads/"+thread, "POST /v1/threads/"+thread+"/runs"
	before := position(d)

	for _, c := range []struct {
		route, body string
		status      int
		code        record.Code
		says        string
	}{
		{"POST /v1/threads", `{"cwd":"/","provider":"nobody"}`, 422, record.UnknownProvider, "stub, demo"},
		{"POST /v1/threads", `{"cwd":"/no/such/place"}`, 422, record.Invalid, "does not exist"},
		{"POST /v1/threads", `{"cwd":"here"}`, 422, record.Invalid, "absolute"},
		{"POST /v1/threads", `{"cwd":"/dev/null"}`, 422, record.Invalid, "is a file"},
		{"POST /v1/threads", `{"cwd":"/","mode":"reckless"}`, 422, record.Invalid, "read-only, ask, edits, auto or full"},
		{"POST /v1/threads", `{"cwd":"/","titel":"x"}`, 422, record.Invalid, "titel"},
		{"POST /v1/threads", `{"cwd":`, 422, record.Invalid, "not valid JSON"},
		{"POST /v1/threads", ``, 422, record.Invalid, "body is required"},
		{send, `{"prompt":" \n"}`, 422, record.Invalid, "empty"},
		{send, `{"prompt":"` + strings.Repeat("x", 30000) + `"}`, 413, record.TooLarge, "max_body_bytes"},
		{"POST /v1/threads", `{"cwd":"/","isolation":"container"}`, 422, record.Invalid, "shared or worktree"},
		{"POST /v1/threads/" + thread + "/tasks", `{"task":"x","mode":"full"}`, 422, record.ModeEscalation, "its parent's is ask"},
		{answer, `{"decision":"allow_session"}`, 422, record.Invalid, "use allow or deny"},
		{answer, `{}`, 422, record.Invalid, "use allow or deny"},
		{answer, `{"decision":"allow","answers":{"a":["b"]}}`, 422, record.Invalid, "question"},
		{patch, `{"title":"changed","settled":true}`, 409, record.ThreadBusy, "stop it"},
		{patch, `{"title":"a","TITLE":"` + strings.Repeat("é", 201) + `"}`, 422, record.Invalid, "200 characters"},
		{send, `{"prompt":"a","timeout_seconds":9223372036854775807}`, 422, record.Invalid, "timeout_seconds"},
		{answer, `{"decision":"deny","message":"` + strings.Repeat("x", 17000) + `"}`, 413, record.TooLarge, "limited"},
		{patch, `{"snoozed_until":"tomorrow"}`, 422, record.Invalid, "snoozed_until"},
		{patch, `{"snoozed_until":"9999-12-31T23:59:59-12:00"}`, 422, record.Invalid, "year"},
		{"DELETE /v1/threads/" + thread, ``, 409, record.ThreadBusy, "stop it"},
		{"GET /v1/runs/run_none", ``, 404, record.NotFound, `no run "run_none"`},
		{"POST /v1/runs/" + thread + "/stop", ``, 404, record.NotFound, "no run"},
		{"GET /v1/events?thread=none", ``, 404, record.NotFound, "no thread"},
		{"GET /v1/runs/none?wait=soon", ``, 422, record.Invalid, "such as 30s"},
		{"GET /v1/threads?cursor=x", ``, 422, record.Invalid, "not a cursor"},
		{"GET /v1/threads?staus=idle", ``, 422, record.Invalid, "staus"},
		{"PUT /v1/threads", ``, 404, record.NotFound, "no route"},
	} {
		got := call(d, d.Token, c.route, c.body)
		var problem record.Problem
		d.Check(json.Unmarshal([]byte(got.body), &problem))
		if got.status != c.status || got.contentType != "application/problem+json" || problem.Code != c.code || !strings.Contains(problem.Detail, c.says) {
			t.Errorf("%s %.60s: got %+v", c.route, c.body, got)
		}
	}
	if after := position(d); after != before {
		t.Errorf("the log went from %s to %s", before, after)
	}
}

func TestEveryDescribedRouteNeedsTheTokenAndTheRestShowNoUserText(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := d.Thread()
	d.Prompt(thread, "ask private-words")
	d.Asked(thread)

	var description struct{ Paths map[string]map[string]any }
	d.Check(json.Unmarshal([]byte(call(d, "", "GET /openapi.json", "").body), &description))
	if len(description.Paths) < 15 {
		t.Errorf("only %d paths are described", len(description.Paths))
	}
	delete(description.Paths, "/sign-in") // which is how a browser gets the token
	for path, methods := range description.Paths {
		for method := range methods {
			if got := call(d, "wrong", strings.ToUpper(method)+" "+path, ""); got.status != http.StatusUnauthorized {
				t.Errorf("%s %s: %+v", method, path, got)
			}
		}
	}
	for path, want := range map[string]string{
		"/": "<title>Reeve</title>", "/healthz": "ok", "/metrics": `reeve_requests_pending{kind="command",provider="stub"} 1`,
	} {
		if got := call(d, "", "GET "+path, "").body; !strings.Contains(got, want) || strings.Contains(got, "private") || strings.Contains(got, thread) {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestAnIdempotencyKeyCreatesOnceAcrossRacesAndRestarts(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	ctx, create := d.Context(), record.CreateThread{Cwd: d.Home}
	ids := make([]string, 9)
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() { ids[i] = rig.Must(d.CreateThread(ctx, create, client.IdempotencyKey("k"))).ID })
	}
	racers.Wait()
	d.Signal(syscall.SIGKILL)
	d.Serve()
	ids[8] = rig.Must(d.CreateThread(ctx, create, client.IdempotencyKey("k"))).ID
	if threads := rig.Must(client.Collect(d.Threads(ctx, client.ThreadFilter{}))); len(threads) != 1 || len(slices.Compact(ids)) != 1 {
		t.Errorf("%d threads, with the ids %v", len(threads), ids)
	}
	create.Title = "another"
	if _, err := d.CreateThread(ctx, create, client.IdempotencyKey("k")); !errors.Is(err, record.Invalid) {
		t.Errorf("the key with another body gave %v", err)
	}
}

func TestListsArePagedAndFiltered(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	var ids []string
	for range 105 {
		ids = append(ids, d.Thread())
	}
	rig.Must(d.UpdateThread(d.Context(), ids[0], record.UpdateThread{Archived: new(true)}))
	var got []string
	for thread, err := range d.Threads(d.Context(), client.ThreadFilter{Archived: new(false), Cwd: d.Home + "/", Order: client.NewestFirst}) {
		d.Check(err)
		got = append(got, thread.ID)
	}
	slices.Reverse(got)
	if !slices.Equal(got, ids[1:]) {
		t.Errorf("got %v", got)
	}
}

func TestNullEndsASnooze(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	patch := "PATCH /v1/threads/" + d.Thread()
	for _, c := range []struct {
		body    string
		snoozed bool
	}{{`{"snoozed_until":"2999-01-01T00:00:00+02:00"}`, true}, {`{"title":"x"}`, true}, {`{"snoozed_until":null}`, false}} {
		if got := call(d, d.Token, patch, c.body); got.status != http.StatusOK || strings.Contains(got.body, "snoozed_until") != c.snoozed {
			t.Errorf("%s: %+v", c.body, got)
		}
	}
}

func TestLargeTextIsCutInRecordsAndWholeOnDemand(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread, command := d.Thread(), strings.Repeat("c", 20_000)
	id := d.Prompt(thread, "tool 3000000; ask "+command+"; tool 1; stream 300 1000")
	request := d.Asked(thread)
	if whole := rig.Must(d.Get(d.Context(), request.ID)).(record.Request); !request.Truncated || whole.Command != command {
		t.Errorf("the stream had %d bytes of the command, and its own route %d", len(request.Command), len(whole.Command))
	}
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Allow}))

	run := rig.Must(d.Wait(d.Context(), id)).(record.Run)
	tool := rig.Must(d.Tree(d.Context(), thread)).Items[0]
	if len(run.Result) != 16<<10 || !run.Truncated || len(tool.Text) != 1<<10 || !tool.Truncated || tool.Size != 3_000_000 {
		t.Errorf("a result of %d bytes, and %d of the tool's %d", len(run.Result), len(tool.Text), tool.Size)
	}
	var message strings.Builder
	for i := range 300 {
		message.WriteString(stub.Chunk(i, 1000))
	}
	for item, want := range map[string]string{run.ResultItem: message.String(), tool.ID: strings.Repeat("o", tool.Size)} {
		if got := call(d, d.Token, fmt.Sprintf("GET /v1/items/%s/content", item), ""); got.body != want {
			t.Errorf("%s has %d bytes, want %d", item, len(got.body), len(want))
		}
	}
}
