package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	// smallestCut is safely below where Codex cuts a tool's result, for a model that it does not know.
	smallestCut = 10_000
	// ntfyLimit is the size of the smallest body that ntfy refuses.
	ntfyLimit = 32 << 10
)

// swelling is a text that is several times as long once it is encoded.
func swelling(count int) string { return strings.Repeat("\x01\"\\é😀<\n", count) + "." }

type fitted struct {
	record.Task
	NextOffset int `json:"next_offset"`
	Next       string
	Items      []record.Header
	Pending    []record.Request `json:"pending_requests"`
	More       bool             `json:"more_pending_requests"`
}

// fitting calls a tool, which must succeed with a result that no provider would cut.
func (a agent) fitting(tool string, arguments object) (result fitted) {
	a.T.Helper()
	response, err := a.post(a.Context(), object{"id": 1, "method": "tools/call", "params": object{"name": tool, "arguments": arguments}})
	a.Check(err)
	defer response.Body.Close()
	var reply struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	a.Check(json.NewDecoder(response.Body).Decode(&reply))
	text := reply.Result.Content[0].Text
	if reply.Result.IsError || len(text) > smallestCut {
		a.T.Errorf("%s gave %d bytes: %.200s", tool, len(text), text)
	}
	a.Check(json.Unmarshal([]byte(text), &result))
	return result
}

// listed counts the records of all of a tool's pages.
func (a agent) listed(tool string, arguments object) int {
	a.T.Helper()
	seen := map[string]bool{}
	for {
		page := a.fitting(tool, arguments)
		for _, item := range page.Items {
			if seen[item.ID] {
				a.T.Fatalf("%s lists %s twice", tool, item.ID)
			}
			seen[item.ID] = true
		}
		if page.Next == "" {
			return len(seen)
		}
		arguments["cursor"] = page.Next
	}
}

func TestPagesOfAnErrorAndAResultFitAndLoseNothing(t *testing.T) {
	t.Parallel()
	a := newAgent(rig.Start(t))
	script := "say " + strconv.Quote(swelling(3000)) + "; fail " + strconv.Quote(swelling(1200))
	page := a.fitting("delegate_task", object{"task": script, "wait_seconds": 45})
	id, failure, result := page.ID, page.Error, page.Result
	for page.Truncated {
		if page.Delivery != record.Owed {
			t.Fatalf("with more to read, the result is %s", page.Delivery)
		}
		page = a.fitting("task_status", object{"task_id": id, "offset": page.NextOffset})
		failure += page.Error
		result += page.Result
	}
	if failure != a.task(id).Error || len(failure) < smallestCut || result != swelling(3000) || page.Delivery != record.Delivered {
		t.Errorf("got %d bytes of the error and %d of the result, which is %s", len(failure), len(result), page.Delivery)
	}
	inside := len(failure) + strings.Index(result, "😀") + 2
	page = a.fitting("task_status", object{"task_id": id, "offset": inside})
	if !strings.HasPrefix(page.Result, "😀<") {
		t.Errorf("from inside a character: %.20q", page.Result)
	}
}

func TestEveryToolsResultFits(t *testing.T) {
	t.Parallel()
	a := newAgent(rig.Start(t))
	long := strconv.Quote(swelling(1200))
	const count = 8

	talker := a.fitting("delegate_task", object{"task": strings.Repeat("say "+long+"; tools 1; ", count) + "say " + long})
	a.task(talker.ID)
	if got := a.listed("thread_read", object{"thread_id": talker.ChildThread}); got != 2*count+1 {
		t.Errorf("thread_read lists %d items", got)
	}
	if stopped := a.fitting("task_cancel", object{"task_id": talker.ID}); stopped.NextOffset == 0 {
		t.Error("task_cancel does not say how to read on")
	}

	for range count {
		a.task(a.fitting("delegate_task", object{"task": "say " + long + "; fail " + long, "title": strings.Repeat("😀", 200)}).ID)
	}
	if got := a.listed("task_list", object{}); got != count+1 {
		t.Errorf("task_list lists %d tasks", got)
	}

	if question := a.fitting("ask_user", object{"question": swelling(1200)}); question.ID == "" || !question.Truncated {
		t.Errorf("ask_user gave %+v", question.Header)
	}
}

func TestEveryPendingRequestIsReportedHoweverFewFit(t *testing.T) {
	t.Parallel()
	a := newAgent(rig.Start(t))
	const count = 20
	task := a.fitting("delegate_task", object{"task": fmt.Sprintf("many %d; ask %s", count-1, strconv.Quote(swelling(1200)))})
	a.Pending(task.ChildThread, count)
	seen := map[string]bool{}
	for range count {
		report := a.fitting("task_status", object{"task_id": task.ID})
		for _, request := range report.Pending {
			seen[request.ID] = true
		}
		if report.More == (len(report.Pending) == count) {
			t.Fatalf("it lists %d requests, and says that there are more: %v", len(report.Pending), report.More)
		}
	}
	if len(seen) != count {
		t.Errorf("%d requests were reported", len(seen))
	}
}

func TestANotificationFitsNtfy(t *testing.T) {
	t.Parallel()
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { bodies <- rig.Must(io.ReadAll(r.Body)) }))
	defer server.Close()
	d := rig.Start(t, "[[notify]]", fmt.Sprintf("url = %q", server.URL))
	command := strings.Repeat("\x01", 10_000) + "." // which lists show whole
	d.Prompt(d.Thread(), "ask "+strconv.Quote(command))
	select {
	case body := <-bodies:
		var n notification
		d.Check(json.Unmarshal(body, &n))
		const ntfyMessage = 4096 // the limit on what its template makes
		if len(body) >= ntfyLimit || len(n.Text+"\n"+n.Link) > ntfyMessage {
			t.Errorf("it has %d bytes, and its text %d", len(body), len(n.Text))
		}
		if !n.Record.Truncated || n.Record.Command == "" || !strings.HasPrefix(command, n.Record.Command) || !strings.HasSuffix(n.Link, n.Record.ID) {
			t.Errorf("got %.300s", body)
		}
	case <-d.Context().Done():
		t.Fatal("it never came")
	}
}
