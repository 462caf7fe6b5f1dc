package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

type notification struct {
	Event, Link, Text string
	Record            record.Request
}

// listener returns a URL, and what is posted to it.
func listener(t *testing.T) (string, <-chan notification) {
	heard := make(chan notification, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n notification
		if err := json.NewDecoder(r.Body).Decode(&n); err != nil {
			t.Error(err)
		}
		heard <- n
	}))
	t.Cleanup(server.Close)
	return server.URL, heard
}

func expectNext(d *rig.Daemon, heard <-chan notification, event, id string) notification {
	d.T.Helper()
	select {
	case n := <-heard:
		if n.Event != event || n.Record.ID != id || !strings.HasSuffix(n.Link, "s/"+id) {
			d.T.Fatalf("got %+v, want %s for %s", n, event, id)
		}
		return n
	case <-d.Context().Done():
		d.T.Fatalf("%s for %s never came", event, id)
		return notification{}
	}
}

func TestNotifiersAreToldOnceAndHoldUpNothing(t *testing.T) {
	t.Parallel()
	url, heard := listener(t)
	file := filepath.Join(t.TempDir(), "heard")
	d := rig.Start(t,
		"[[notify]]", `command = ["sleep", "300"]`,
		"[[notify]]", `command = ["no-such-program"]`,
		"[[notify]]", `url = "http://127.0.0.1:1/secret-topic"`,
		"[[notify]]", fmt.Sprintf(`command = ["sh", "-c", "cat >> %s"]`, file),
		"[[notify]]", fmt.Sprintf("url = %q", url), `on = ["request", "thread_idle"]`)
	thread := d.Thread()
	rig.Must(d.Delegate(d.Context(), thread, record.Delegate{Task: `ask "rm -r\n$(x)\x1b[2J"`, Title: "Tidy"}))
	request := d.Asked(thread)
	if n := expectNext(d, heard, "request", request.ID); n.Text != `stub asks in "Tidy": "rm -r\n$(x)\x1b[2J"` || n.Link != d.URL+"/#/requests/"+request.ID {
		t.Errorf("got %+v", n)
	}
	d.Await("the command's notification, and the log of those that failed", func() bool {
		written, _ := os.ReadFile(file) // it may not be there yet
		return strings.Contains(string(written), request.ID) && strings.Count(d.Log(), "a notification failed") == 2
	})
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Deny}))
	expectNext(d, heard, "thread_idle", thread) // and not for the child, nor between its end and the wake

	d.Prompt(thread, `call ask_user {"question":"Which?"}`)
	expectNext(d, heard, "request", d.Asked(thread).ID)
	expectNext(d, heard, "thread_idle", thread)
	if status := d.Signal(syscall.SIGTERM); status != 0 || len(d.Processes()) > 0 || strings.Contains(d.Log(), "secret-topic") {
		t.Errorf("the daemon exited with %d, leaving %v and the log\n%s", status, d.Processes(), d.Log())
	}
	d.Serve()
	d.Finish(thread, "say again")
	expectNext(d, heard, "thread_idle", thread) // and not the question again
	d.Signal(syscall.SIGTERM)
}

func TestAnIdleThreadsNotificationTellsOfItsHeldQueue(t *testing.T) {
	t.Parallel()
	url, heard := listener(t)
	d := rig.Start(t, "[[notify]]", fmt.Sprintf("url = %q", url), `on = ["thread_idle"]`)
	thread := d.Thread()
	d.Prompt(thread, "until go; fail out of credit")
	d.Prompt(thread, "say later")
	d.Check(os.WriteFile(filepath.Join(d.Home, "go"), nil, 0o600))
	if n := expectNext(d, heard, "thread_idle", thread); !strings.HasSuffix(n.Text, "its queued prompts are held") {
		t.Errorf("got %+v", n)
	}
}

func TestARequestThatClosesInTimeNotifiesNobody(t *testing.T) {
	t.Parallel()
	url, heard := listener(t)
	d := rig.Start(t, "[[notify]]", fmt.Sprintf("url = %q", url), `after = "3s"`)
	brief, lasting := d.Thread(), d.Thread()
	d.Prompt(brief, "many 1") // its turn ends at once, and takes the request with it
	d.Finish(brief, "say over")
	d.Prompt(lasting, "ask ls")
	expectNext(d, heard, "request", d.Asked(lasting).ID)
}

func TestNotificationsThatWaitOutlastAKill(t *testing.T) {
	t.Parallel()
	url, heard := listener(t)
	gate := filepath.Join(t.TempDir(), "gate")
	file := filepath.Join(t.TempDir(), "heard")
	// The first is stuck on its first notification until the daemon is dead.
	stuck := fmt.Sprintf(`command = ["sh", "-c", "[ -e %[1]s ] && exec cat >> %[2]s; until [ -e %[1]s ]; do sleep 0.02; done"]`, gate, file)
	const both = `on = ["request", "thread_idle"]`
	d := rig.Start(t, "[[notify]]", stuck, both, "[[notify]]", fmt.Sprintf("url = %q", url), both)
	idle := d.Thread()
	d.Prompt(d.Thread(), "ask ls")
	request := d.Asked("")
	expectNext(d, heard, "request", request.ID)
	d.Finish(idle, "say done")
	expectNext(d, heard, "thread_idle", idle)
	d.Await("the second notifier to be done", func() bool {
		return strings.Count(string(rig.Must(os.ReadFile(filepath.Join(d.Data, "notifications.json")))), idle) == 1
	})
	d.Signal(os.Kill)
	d.Check(os.WriteFile(gate, nil, 0o600))

	d.Serve()
	d.Await("both notifications", func() bool {
		written, _ := os.ReadFile(file) // it may not be there yet
		return strings.Contains(string(written), request.ID) && strings.Contains(string(written), idle)
	})
	later := d.Thread()
	d.Finish(later, "say done")
	expectNext(d, heard, "thread_idle", later)
}
