package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// mcpAgent is an agent outside Reeve, with `reeve mcp` as its server.
type mcpAgent struct {
	*rig.Daemon
	session *mcp.ClientSession
	process *exec.Cmd
	hangUp  func() error // closes the server's stdin
}

func startMCP(d *rig.Daemon, flags ...string) *mcpAgent {
	a := &mcpAgent{Daemon: d, process: d.Command(append([]string{"mcp"}, flags...)...)}
	transport := &mcp.IOTransport{Reader: rig.Must(a.process.StdoutPipe()), Writer: rig.Must(a.process.StdinPipe())}
	a.hangUp = transport.Writer.Close
	d.Check(a.process.Start())
	d.T.Cleanup(func() {
		_ = a.hangUp() // it may have exited
		_ = a.process.Wait()
	})
	a.session = rig.Must(mcp.NewClient(&mcp.Implementation{Name: "tester"}, nil).Connect(d.Context(), transport, nil))
	return a
}

func (a *mcpAgent) use(tool string, arguments object) (result toolResult) {
	reply := rig.Must(a.session.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	a.Check(json.Unmarshal([]byte(reply.Content[0].(*mcp.TextContent).Text), &result))
	result.failed = reply.IsError
	return result
}

func (a *mcpAgent) delegate(script string, waitSeconds int) record.Task {
	a.T.Helper()
	result := a.use("delegate_task", object{"task": script, "wait_seconds": waitSeconds})
	if result.failed {
		a.T.Fatalf("delegating: %s", result.Detail)
	}
	return result.Task
}

func (a *mcpAgent) expectRefusal(code record.Code, tool string, arguments object) {
	a.T.Helper()
	if result := a.use(tool, arguments); !result.failed || result.Code != string(code) {
		a.T.Errorf("%s: want %s, and got %+v", tool, code, result)
	}
}

type mcpReply struct {
	*mcp.CallToolResult
	err error
}

// beginWaiting delegates with a wait, and returns the task while that call is still open.
func (a *mcpAgent) beginWaiting(ctx context.Context, script string) (task record.Task, _ <-chan mcpReply) {
	ended := make(chan mcpReply, 1)
	title := rand.Text()
	go func() {
		result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: "delegate_task", Arguments: object{"task": script, "title": title, "wait_seconds": 45}})
		ended <- mcpReply{result, err}
	}()
	for event, err := range a.Follow(a.Context(), "", "") {
		a.Check(err)
		if i := slices.IndexFunc(event.Change.Tasks, func(k record.Task) bool { return k.Title == title }); i >= 0 {
			return event.Change.Tasks[i], ended
		}
	}
	a.T.Fatal("gave up waiting for the task")
	return task, ended
}

func (a *mcpAgent) threadOf(id string) record.Thread {
	return rig.Must(a.Get(a.Context(), id)).(record.Thread)
}

func TestAnOutsideAgentDelegatesOverMCP(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	a := startMCP(d, "--name", "lead")
	var names []string
	for _, tool := range rig.Must(a.session.ListTools(d.Context(), nil)).Tools {
		names = append(names, tool.Name)
		for _, untrue := range []string{"merge_task", "new message", "same as you", "your own mode"} {
			if strings.Contains(string(rig.Must(json.Marshal(tool))), untrue) {
				t.Errorf("%s says %q, which is for Reeve's own agents", tool.Name, untrue)
			}
		}
	}
	if want := strings.Fields("delegate_task list_providers task_cancel task_list task_status thread_interrupt thread_read thread_send"); !slices.Equal(names, want) {
		t.Errorf("the tools are %q, none of which may answer a request", names)
	}
	a.expectRefusal(record.NotFound, "task_status", object{"task_id": "tsk_x"})
	providers, tasks := a.use("list_providers", nil), a.use("task_list", nil)
	if threads := rig.Must(client.Collect(d.Threads(d.Context(), client.ThreadFilter{}))); len(providers.Items) == 0 || tasks.failed || len(threads) > 0 {
		t.Errorf("looking gave %+v and %+v, and made %+v", providers, tasks, threads)
	}

	a.expectRefusal(record.ModeEscalation, "delegate_task", object{"task": "say x", "mode": "edits"})
	task := a.delegate("ask make; until go", 45) // the request ends the wait
	request := d.Asked("lead")
	if child := a.threadOf(task.ChildThread); child.Mode != record.ModeAsk || child.Cwd != d.Home || a.threadOf("thr_lead").Title != "tester, outside Reeve" {
		t.Errorf("the child is %+v", child)
	}
	if _, err := a.session.CallTool(d.Context(), &mcp.CallToolParams{Name: "answer", Arguments: object{"request": request.ID}}); err == nil {
		t.Error("a tool that is not listed was called")
	}
	rig.Must(d.Answer(d.Context(), request.ID, record.Verdict{Decision: record.Deny}))

	impatient, cancel := context.WithCancel(d.Context())
	spared, cancelled := a.beginWaiting(impatient, "until go; say spared")
	cancel()
	if reply := <-cancelled; !errors.Is(reply.err, context.Canceled) {
		t.Errorf("a cancelled wait gave %+v", reply)
	}
	d.Check(os.WriteFile(filepath.Join(d.Home, "go"), nil, 0o600))
	if got := a.use("task_status", object{"task_id": task.ID, "wait_seconds": 45}); got.Status != record.Completed || !strings.Contains(got.Result, "outcome: deny") {
		t.Errorf("the task is %+v", got)
	}
	if got := a.use("task_status", object{"task_id": spared.ID, "wait_seconds": 45}); got.Result != "spared" {
		t.Errorf("after its call was cancelled, the task is %+v", got)
	}

	// The name is in the agent's settings, so its other sessions ask for it too.
	if second := a.threadOf(startMCP(d, "--name", "lead").delegate("say x", 0).Thread); !strings.HasPrefix(second.Name, "lead-") {
		t.Errorf("beside the first, the name is %q", second.Name)
	}
	d.Check(errors.Join(a.hangUp(), a.process.Wait()))
	if third := a.threadOf(startMCP(d, "--name", "lead").delegate("say x", 0).Thread); third.Name != "lead" {
		t.Errorf("after the first, the name is %q", third.Name)
	}
}

func TestAnOutsideAgentsTasksEndWithIt(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	expectStopped := func(how string, task record.Record) {
		t.Helper()
		if task.Head().Cause != record.CauseStopped {
			t.Errorf("after %s, the task is %+v", how, task)
		}
	}
	for _, signal := range []os.Signal{nil, syscall.SIGTERM, syscall.SIGHUP} {
		a := startMCP(d)
		task, _ := a.beginWaiting(d.Context(), "hang")
		if signal == nil {
			d.Check(a.hangUp())
		} else {
			d.Check(a.process.Process.Signal(signal))
		}
		d.Check(a.process.Wait())
		expectStopped("an exit", rig.Must(d.Get(d.Context(), task.ID)))
	}

	// The daemon misses one that is killed after the restart. By then it would have missed the other too.
	killed, kept := startMCP(d), startMCP(d)
	lost := killed.delegate("hang", 0)
	task, waiting := kept.beginWaiting(d.Context(), "until go; say done")
	rig.Must(d.Restart(d.Context()))
	d.Check(killed.process.Process.Kill())
	expectStopped("a kill", rig.Must(d.Wait(d.Context(), lost.ID)))
	d.Check(os.WriteFile(filepath.Join(d.Home, "go"), nil, 0o600))
	reply := <-waiting
	d.Check(reply.err)
	if got := reply.Content[0].(*mcp.TextContent).Text; !hasAll(got, task.ID, `"result":"done"`) {
		t.Errorf("a call that has waited through a restart gives %s", got)
	}
}

func TestAnOutsideAgentsNextThreadHasWhatIsLeftOfItsBudget(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	a := startMCP(d, "--max-tokens", "100", "--mode", "full") // which starts the daemon
	d.Client = rig.Must(client.Find(d.Data))
	defer d.Close()
	first := a.delegate("tokens 20 10", 45)
	rig.Must(d.UpdateThread(d.Context(), first.Thread, record.UpdateThread{Mode: new(record.ModeReadOnly)}))
	rig.Must(d.TakeBack(d.Context(), first.Thread))
	a.expectRefusal(record.NotFound, "task_status", object{"task_id": first.ID})

	second := a.delegate("tokens 70 10", 45)
	if now := a.threadOf(second.Thread); now.ID == first.Thread || now.MaxTokens != 70 || now.Mode != record.ModeReadOnly {
		t.Errorf("the next thread is %+v", now)
	}
	d.Check(d.DeleteThread(d.Context(), second.Thread))
	a.expectRefusal(record.LimitReached, "delegate_task", object{"task": "say x"})
}

func TestReeveMCPSaysWhatItsInputIsFor(t *testing.T) {
	t.Parallel()
	cmd := rig.Start(t).Command("mcp")
	cmd.Stdin = strings.NewReader("help\n")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "an agent's MCP messages") {
		t.Errorf("it exits with %d and writes %q", cmd.ProcessState.ExitCode(), out)
	}
}

func TestReevesOwnAgentGetsNoToolsFromReeveMCP(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	if got := d.Finish(d.Thread(), "sh reeve mcp --data "+d.Data+" </dev/null && echo served").Result; !hasAll(got, "No tools are offered", "own agents", "served") {
		t.Errorf("it says %q", got)
	}
	for _, flags := range [][]string{{"--name", "two words"}, {"--max-tokens", "-1"}, {"--max-cost", "NaN"}, {"--mode", "any"}} {
		cmd := d.Command(append([]string{"mcp"}, flags...)...)
		if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != 2 || len(out) > 0 {
			t.Errorf("with %q, it exits with %d and writes %q", flags, cmd.ProcessState.ExitCode(), out)
		}
	}
}
