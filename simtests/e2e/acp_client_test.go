package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	acpsdk "github.com/coder/acp-go-sdk"

	"github.com/reeve-runtime/reeve/simtests/internal/acpschema"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// acpSchema is the one in the Go SDK's module.
var acpSchema = sync.OnceValue(func() *acpschema.Schema {
	dir := rig.Must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/coder/acp-go-sdk").Output())
	return rig.Must(acpschema.Load(filepath.Join(strings.TrimSpace(string(dir)), "schema", "schema.json")))
})

// acpEditor is a client of `reeve acp`. When its test ends, all that it was sent is checked against the schema.
type acpEditor struct {
	*rig.Daemon
	process       *exec.Cmd
	in            io.WriteCloser
	out           *bufio.Reader
	sent, written strings.Builder
	heard         []acpMessage
	taken         map[int]bool // those of heard that a wait has returned
	lastID        int
	session       string
}

type acpMessage struct {
	line   string
	ID     *int
	Method string
	Params struct {
		RequestID       int
		Message         string
		RequestedSchema json.RawMessage
		ToolCall        acpCall
		Options         []struct{ OptionID, Kind string }
		Update          struct {
			SessionUpdate, ToolCallID, Status, Title string
			Content                                  json.RawMessage
		}
	}
	Result struct {
		SessionID, StopReason, NextCursor string
		Sessions                          []struct{ SessionID, Title string }
		ConfigOptions                     []struct{ ID, CurrentValue string }
	}
	Error *struct {
		Code    int
		Message string
	}
}

type acpCall struct {
	ToolCallID, Title, Kind string
	Content                 []struct {
		Type, Path, OldText, NewText string
		Content                      struct{ Text string }
	}
}

// withFormsAndNotices are the capabilities of an editor that has all that Reeve uses.
var withFormsAndNotices = object{"elicitation": object{"form": object{}}, "session": object{"notices": object{}}}

func startEditor(d *rig.Daemon, capabilities object, flags ...string) *acpEditor {
	e := &acpEditor{Daemon: d, process: d.Command(append([]string{"acp", "--provider", "stub"}, flags...)...), taken: map[int]bool{}}
	e.in = rig.Must(e.process.StdinPipe())
	e.out = bufio.NewReader(rig.Must(e.process.StdoutPipe()))
	d.Check(e.process.Start())
	d.T.Cleanup(e.quit)
	e.must("initialize", object{"protocolVersion": acpsdk.ProtocolVersionNumber, "clientCapabilities": capabilities})
	return e
}

func (e *acpEditor) quit() {
	if e.process.ProcessState != nil {
		return
	}
	e.Check(e.in.Close())
	e.written.Write(rig.Must(io.ReadAll(e.out)))
	if err := e.process.Wait(); err != nil {
		e.T.Errorf("reeve acp: %v", err)
	}
	if err := acpSchema().Check(e.sent.String(), e.written.String()); err != nil {
		e.T.Errorf("against the schema: %v", err)
	}
}

// write sends its messages at once.
func (e *acpEditor) write(messages ...object) {
	lines := ""
	for _, m := range messages {
		m["jsonrpc"] = "2.0"
		lines += string(rig.Must(json.Marshal(m))) + "\n"
	}
	e.sent.WriteString(lines)
	rig.Must(io.WriteString(e.in, lines))
}

func (e *acpEditor) send(method string, params object) (id int) {
	if _, has := params["sessionId"]; !has && e.session != "" {
		params["sessionId"] = e.session
	}
	e.lastID++
	e.write(object{"id": e.lastID, "method": method, "params": params})
	return e.lastID
}

// await returns the first message that fits, and that no wait has returned before.
func (e *acpEditor) await(what string, fits func(acpMessage) bool) acpMessage {
	e.T.Helper()
	for i := 0; ; i++ {
		if i == len(e.heard) {
			line, err := e.out.ReadString('\n')
			if err != nil {
				all := e.written.String()
				e.T.Fatalf("gave up waiting for %s, after:\n%s", what, all[max(len(all)-6000, 0):])
			}
			e.written.WriteString(line)
			m := acpMessage{line: line}
			e.Check(json.Unmarshal([]byte(line), &m))
			e.heard = append(e.heard, m)
		}
		if !e.taken[i] && fits(e.heard[i]) {
			e.taken[i] = true
			return e.heard[i]
		}
	}
}

// awaitLine waits for a message that has all these parts.
func (e *acpEditor) awaitLine(parts ...string) acpMessage {
	e.T.Helper()
	return e.await(strings.Join(parts, " and "), func(m acpMessage) bool { return hasAll(m.line, parts...) })
}

func hasAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func (e *acpEditor) response(id int) acpMessage {
	e.T.Helper()
	return e.await("a response", func(m acpMessage) bool { return m.Method == "" && m.ID != nil && *m.ID == id })
}

func (e *acpEditor) must(method string, params object) acpMessage {
	e.T.Helper()
	m := e.response(e.send(method, params))
	if m.Error != nil {
		e.T.Fatalf("%s: %s", method, m.line)
	}
	return m
}

func (e *acpEditor) expectError(id, code int, parts ...string) {
	e.T.Helper()
	if m := e.response(id); m.Error == nil || m.Error.Code != code || !hasAll(m.Error.Message, parts...) {
		e.T.Errorf("want the error %d with %q, and got %s", code, parts, m.line)
	}
}

func (e *acpEditor) begin(mcpServers ...object) acpMessage {
	m := e.must("session/new", object{"cwd": e.Home, "mcpServers": append([]object{}, mcpServers...)})
	e.session = m.Result.SessionID
	return m
}

func (e *acpEditor) open(method, session string) {
	e.T.Helper()
	e.session = session
	e.must(method, object{"cwd": e.Home, "mcpServers": []object{}})
}

func (e *acpEditor) prompt(script string, more ...object) (id int) {
	return e.send("session/prompt", object{"prompt": append([]object{{"type": "text", "text": script}}, more...)})
}

func (e *acpEditor) expectEnd(id int, stopReason string) acpMessage {
	e.T.Helper()
	m := e.response(id)
	if m.Result.StopReason != stopReason {
		e.T.Fatalf("want %s, and got %s", stopReason, m.line)
	}
	return m
}

// turn returns what the agent has said by the time that a prompt has its reply.
func (e *acpEditor) turn(script string, more ...object) string {
	e.T.Helper()
	from := len(e.heard)
	e.expectEnd(e.prompt(script, more...), "end_turn")
	return e.said("agent_message_chunk", from)
}

func (e *acpEditor) said(kind string, from int) string {
	var all strings.Builder
	for _, m := range e.heard[from:] {
		if m.Params.Update.SessionUpdate == kind {
			var content struct{ Text string }
			e.Check(json.Unmarshal(m.Params.Update.Content, &content))
			all.WriteString(content.Text)
		}
	}
	return all.String()
}

func (e *acpEditor) permission(parts ...string) acpMessage {
	e.T.Helper()
	return e.awaitLine(append(parts, `"session/request_permission"`)...)
}

func (e *acpEditor) cancellation() object {
	return object{"method": "session/cancel", "params": object{"sessionId": e.session}}
}

func picking(request acpMessage, option string) object {
	return object{"id": request.ID, "result": object{"outcome": object{"outcome": "selected", "optionId": option}}}
}

func (e *acpEditor) expectWithdrawn(request acpMessage, status string) {
	e.T.Helper()
	e.await("its cancellation", func(m acpMessage) bool { return m.Method == "$/cancel_request" && m.Params.RequestID == *request.ID })
	e.awaitLine(`"tool_call_update"`, request.Params.ToolCall.ToolCallID, `"status":"`+status+`"`)
}

func TestTheCheckAgainstACPsSchemaCanFail(t *testing.T) {
	t.Parallel()
	const (
		asked  = `{"jsonrpc":"2.0","id":1,"method":"session/prompt"}`
		ended  = `{"jsonrpc":"2.0","id":1,"result":{"stopReason":"end_turn"}}` + "\n"
		update = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"t","title":"x","status":"failed"}}}` + "\n"
	)
	if err := acpSchema().Check(asked, update+ended); err != nil {
		t.Fatal(err)
	}
	for fault, written := range map[string]string{
		"an unknown reason":          strings.Replace(ended, "end_turn", "done", 1),
		"the result of another":      strings.Replace(ended, "stopReason", "sessionId", 1),
		"a second response":          ended + ended,
		"an unknown status":          strings.Replace(update, "failed", "interrupted", 1),
		"a missing field":            strings.Replace(update, `"title":"x",`, "", 1),
		"a method of the client's":   strings.Replace(update, "session/update", "session/cancel", 1),
		"an error with no code":      `{"jsonrpc":"2.0","id":1,"error":{"message":"x"}}`,
		"a request with no options":  `{"jsonrpc":"2.0","id":1,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"t"}}}`,
		"something that is not JSON": "Started a daemon\n",
	} {
		if acpSchema().Check(asked, written) == nil {
			t.Errorf("%s passes", fault)
		}
	}
}
