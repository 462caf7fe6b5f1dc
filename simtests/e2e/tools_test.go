package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

type object = map[string]any

// agent uses Reeve's tools with the token of a stub, whose run hangs meanwhile.
type agent struct {
	*rig.Daemon
	thread, run, endpoint, authorization string
}

func newAgent(d *rig.Daemon) agent {
	a := agent{Daemon: d, thread: d.Thread()}
	a.endpoint, a.authorization, _ = strings.Cut(strings.TrimSpace(d.Finish(a.thread, "call credentials").Result), " ")
	a.run = d.Prompt(a.thread, "hang")
	d.Await("the run to start", func() bool { return rig.Must(d.Get(d.Context(), a.run)).Head().Status == record.Running })
	return a
}

func (a agent) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", a.authorization)
	return http.DefaultTransport.RoundTrip(r)
}

// toolResult has the fields of all that a tool can give.
type toolResult struct {
	record.Task
	Code, Detail string
	NextOffset   int `json:"next_offset"`
	Items        []record.Item
	Worktree     record.Worktree
	failed       bool
}

func (a agent) post(ctx context.Context, message object) (*http.Response, error) {
	message["jsonrpc"] = "2.0"
	request := rig.Must(http.NewRequestWithContext(ctx, http.MethodPost, a.endpoint, strings.NewReader(string(rig.Must(json.Marshal(message))))))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	return a.RoundTrip(request)
}

func (a agent) try(ctx context.Context, id int, tool string, arguments object) (result toolResult, _ error) {
	response, err := a.post(ctx, object{"id": id, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}})
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	var reply struct {
		Result struct {
			IsError           bool
			StructuredContent json.RawMessage
			Content           []struct{ Text string }
		}
		Code string // of a refusal by HTTP
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Code != "" {
		return toolResult{Code: reply.Code, failed: true}, err
	}
	var asText toolResult
	a.Check(json.Unmarshal(reply.Result.StructuredContent, &result))
	a.Check(json.Unmarshal([]byte(reply.Result.Content[0].Text), &asText))
	if !reflect.DeepEqual(result, asText) {
		a.T.Errorf("the text is %+v, and the structured content %+v", asText, result)
	}
	result.failed = reply.Result.IsError
	return result, nil
}

func (a agent) use(tool string, arguments object) toolResult {
	return rig.Must(a.try(a.Context(), 1, tool, arguments))
}

func (a agent) task(id string) record.Task { return rig.Must(a.Wait(a.Context(), id)).(record.Task) }

func TestTheSDKsClientFindsEveryToolDescribed(t *testing.T) {
	t.Parallel()
	a := newAgent(rig.Start(t))
	transport := &mcp.StreamableClientTransport{Endpoint: a.endpoint, HTTPClient: &http.Client{Transport: a}}
	session := rig.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(a.Context(), transport, nil))
	defer session.Close()
	manual := string(rig.Must(os.ReadFile("../../docs/delegation.md")))
	tools := rig.Must(session.ListTools(a.Context(), nil)).Tools
	for _, tool := range tools {
		_, row, listed := strings.Cut(manual, "| `"+tool.Name+"` |")
		row, _, _ = strings.Cut(row, "\n")
		properties, _ := tool.InputSchema.(object)["properties"].(object)
		for name, property := range properties {
			if property.(object)["description"] == nil || !strings.Contains(row, "`"+name) {
				t.Errorf("%s's %s is not described, or not in the manual", tool.Name, name)
			}
		}
		if !listed || tool.Description == "" {
			t.Errorf("%s is not described, or not in the manual", tool.Name)
		}
	}
	if len(tools) != 10 {
		t.Errorf("there are %d tools", len(tools))
	}
}

func TestBadCallsGetACodeAndCreateNothing(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, "max_sessions = 4")
	a, stranger := newAgent(d), newAgent(d)
	mine, theirs := a.use("delegate_task", object{"task": "ask ls"}), stranger.use("delegate_task", object{"task": "ask ls"})
	d.Pending("", 2)
	before := position(d)
	for _, c := range []struct {
		tool      string
		arguments object
		code      record.Code
		says      string
	}{
		{"delegate_task", object{}, record.Invalid, "task is empty"},
		{"delegate_task", object{"task": " \n"}, record.Invalid, "task is empty"},
		{"delegate_task", object{"task": strings.Repeat("x", 300_000)}, record.TooLarge, "in a file"},
		{"delegate_task", object{"prompt": "x"}, record.Invalid, "are: task, provider"},
		{"delegate_task", object{"task": "x", "wait_seconds": "soon"}, record.Invalid, "wait_seconds"},
		{"delegate_task", object{"task": "x", "mode": "full"}, record.ModeEscalation, "its parent's is ask"},
		{"delegate_task", object{"task": "x", "mode": "yolo"}, record.Invalid, "read-only, ask"},
		{"delegate_task", object{"task": "x", "provider": "nobody"}, record.UnknownProvider, "stub"},
		{"delegate_task", object{"task": "x", "timeout_seconds": -1}, record.Invalid, "timeout_seconds"},
		{"delegate_task", object{"task": "x", "isolation": "worktree"}, record.Invalid, "git repository"},
		{"delegate_task", object{"task": "x"}, record.LimitReached, "max_sessions"},
		{"task_status", object{"task_id": theirs.ID}, record.NotFound, "task_list"},
		{"task_status", object{"task_id": mine.ID, "offset": 5}, record.Invalid, "next_offset"},
		{"task_status", object{}, record.NotFound, "task_list"},
		{"task_cancel", object{"task_id": theirs.ID}, record.NotFound, "task_list"},
		{"task_list", object{"cursor": "x"}, record.Invalid, "not a cursor"},
		{"thread_send", object{"thread_id": theirs.ChildThread, "message": "x"}, record.NotFound, "child_thread"},
		{"thread_send", object{"thread_id": mine.ChildThread}, record.Invalid, "message is empty"},
		{"thread_interrupt", object{"thread_id": a.thread}, record.NotFound, "child_thread"},
		{"thread_read", object{"thread_id": stranger.thread}, record.NotFound, "child_thread"},
		{"ask_user", object{"question": ""}, record.Invalid, "question is empty"},
		{"ask_user", object{"question": strings.Repeat("x", 20_000)}, record.TooLarge, "limited"},
	} {
		if got := a.use(c.tool, c.arguments); !got.failed || got.Code != string(c.code) || !strings.Contains(got.Detail, c.says) {
			t.Errorf("%s %.60v: %s %q, want %s with %q", c.tool, c.arguments, got.Code, got.Detail, c.code, c.says)
		}
	}
	for _, authorization := range []string{"", "Bearer " + d.Token, stranger.authorization} {
		if got := (agent{Daemon: d, endpoint: a.endpoint, authorization: authorization}).use("task_list", nil); got.Code != string(record.Unauthorized) {
			t.Errorf("%q gave %+v", authorization, got)
		}
	}
	if after := position(d); after != before {
		t.Errorf("the log went from %s to %s", before, after)
	}

	rig.Must(d.Stop(d.Context(), a.thread))
	if got, err := a.try(d.Context(), 1, "delegate_task", object{"task": "x"}); err == nil && got.Code != string(record.Unauthorized) {
		t.Errorf("a closed session's token gave %+v", got)
	}
}

func TestAWaitThatNobodyHearsCancelsAndConsumesNothing(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"its connection drops", "a notice cancels it", "its run is stopped"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			d := rig.Start(t)
			a, file := newAgent(d), filepath.Join(t.TempDir(), "go")
			ctx, drop := context.WithCancel(d.Context())
			defer drop()
			returned := make(chan struct{})
			go func() {
				defer close(returned)
				_, _ = a.try(ctx, 7, "delegate_task", object{"task": "until " + file + "; say plum", "wait_seconds": 45}) // nobody is listening
			}()
			var tasks []record.Task
			d.Await("the task", func() bool {
				tasks = rig.Must(client.Collect(d.Tasks(d.Context(), a.thread, "")))
				return len(tasks) > 0
			})
			switch how {
			case "its connection drops":
				drop()
				<-returned
			case "a notice cancels it":
				response, err := a.post(ctx, object{"method": "notifications/cancelled", "params": object{"requestId": 7}})
				d.Check(err)
				d.Check(response.Body.Close())
				<-returned
			default:
				rig.Must(d.Stop(ctx, a.run))
				a.run = d.Prompt(a.thread, "hang")
			}
			d.Check(os.WriteFile(file, nil, 0o600))
			<-returned
			if task := a.task(tasks[0].ID); task.Result != "plum" {
				t.Errorf("the task is %+v", task)
			}
			rig.Must(d.Stop(d.Context(), a.run))
			d.Await("the result to be delivered", func() bool { return !a.task(tasks[0].ID).Live() })
			if run := rig.Must(d.Get(d.Context(), a.task(tasks[0].ID).DeliveredTo)).(record.Run); run.Origin != record.OriginWake {
				t.Errorf("the result went to %+v", run)
			}
		})
	}
}

func TestALongResultIsReadInPages(t *testing.T) {
	t.Parallel()
	a := newAgent(rig.Start(t))
	want := strings.Repeat("é😀", 9000)
	page := a.use("delegate_task", object{"task": "say " + want, "wait_seconds": 45})
	got := page.Result
	for page.Truncated {
		page = a.use("task_status", object{"task_id": page.ID, "offset": page.NextOffset})
		got += page.Result
	}
	if got != want || page.Delivery != record.Delivered || page.DeliveredTo != a.run {
		t.Errorf("got %d of %d bytes, %s to %s", len(got), len(want), page.Delivery, page.DeliveredTo)
	}
	items := a.use("thread_read", object{"thread_id": page.ChildThread}).Items
	if len(items) != 1 || !items[0].Truncated || !strings.HasPrefix(want, items[0].Text) {
		t.Errorf("the child's timeline is %.200s", fmt.Sprint(items))
	}
}

func TestRacingCallsWithOneKeyMakeOneTask(t *testing.T) {
	t.Parallel()
	a, ids := newAgent(rig.Start(t)), make(chan string)
	const racers = 8
	for range racers {
		go func() { ids <- a.use("delegate_task", object{"task": "hang", "key": "once"}).ID }()
	}
	var got []string
	for range racers {
		got = append(got, <-ids)
	}
	if tasks := rig.Must(client.Collect(a.Tasks(a.Context(), a.thread, ""))); len(tasks) != 1 || !slices.Equal(slices.Compact(got), []string{tasks[0].ID}) {
		t.Errorf("the calls gave %v, and there are %d tasks", got, len(tasks))
	}
}
