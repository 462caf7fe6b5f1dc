package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

func (e *acpEditor) threadNow() record.Thread {
	return rig.Must(e.Get(e.Context(), e.session)).(record.Thread)
}

func (e *acpEditor) expectSaid(got string, parts ...string) {
	e.T.Helper()
	if !hasAll(got, parts...) {
		e.T.Errorf("want %q in %.2000q", parts, got)
	}
}

func streamed(chunks, size int) string {
	var text strings.Builder
	for i := range chunks {
		text.WriteString(stub.Chunk(i, size))
	}
	return text.String()
}

func TestAnEditorIsShownATurn(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t), withFormsAndNotices, "--mode", "edits")
	e.expectSaid(e.begin(object{"name": "paint", "command": "paint", "args": []string{}, "env": []string{}}).line, `"currentModeId":"edits"`, "The large one", "thought_level")
	if !e.threadNow().Settled {
		t.Error("a thread with no prompt is in the way")
	}

	if got := e.turn("stream 50 2000"); got != streamed(50, 2000) {
		t.Errorf("of a message of 100,000 bytes, %d came", len(got))
	}
	e.awaitLine(`"notice"`, "MCP servers are not passed on")
	e.awaitLine("session_info_update", "stream 50 2000")
	if now := e.threadNow(); now.Settled || now.Unread {
		t.Errorf("after a turn that the editor has shown: %+v", now)
	}

	id := e.prompt(`update {"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"hmm"}}; tool 5000;` +
		`update {"sessionUpdate":"plan","entries":[{"content":"Look","priority":"high","status":"in_progress"}]};` +
		`update {"sessionUpdate":"usage_update","used":7,"size":100,"cost":{"amount":0.25,"currency":"USD"}}; tokens 30 4;` +
		`permit {"kind":"edit","content":[{"type":"diff","path":"` + e.Home + `/notes","oldText":"one\n","newText":"two\n"}]}`)
	e.expectSaid(e.expectEnd(id, "end_turn").line, `"totalTokens":34`)
	e.awaitLine("agent_thought_chunk", "hmm")
	e.awaitLine(`"title":"a tool"`, `"completed"`, strings.Repeat("o", 5000))
	e.awaitLine(`"plan"`, `"content":"Look"`, "in_progress")
	e.awaitLine("usage_update", `"used":7`, `"amount":0.25`)
	e.awaitLine("allowed by the thread's mode", `"newText":"two\n"`)

	png := []byte("\x89PNG\r\n\x1a\n1234")
	e.expectSaid(e.turn("attached; say see",
		object{"type": "resource_link", "name": "a.go", "uri": "file:///src/a.go"},
		object{"type": "resource", "resource": object{"uri": "file:///src/b.go#L1:2", "text": "package b"}},
		object{"type": "image", "mimeType": "image/png", "data": png},
	), "see [a.go](file:///src/a.go) [b.go](file:///src/b.go#L1:2)", "package b", fmt.Sprintf("[imageimage/png %d]", len(png)))

	e.must("session/set_config_option", object{"configId": "effort", "value": "high"})
	e.expectSaid(e.turn("settings"), "small high")
	e.expectSaid(e.must("session/set_config_option", object{"configId": "model", "value": "large"}).line, `"currentValue":"large"`)
	e.expectSaid(e.turn("settings"), "large low")
	e.must("session/set_mode", object{"modeId": "ask"})
	e.awaitLine("current_mode_update", `"ask"`)
	rig.Must(e.UpdateThread(e.Context(), e.session, record.UpdateThread{Mode: new(record.ModeFull)}))
	e.awaitLine("config_option_update", `"currentValue":"full"`)

	e.expectError(e.prompt("fail the model is gone"), -32603, "failed", "the model is gone")
	failing, behind := e.prompt("until go; fail again"), e.prompt("say behind")
	e.must("session/set_mode", object{"modeId": "full"}) // so both have been sent
	e.Check(os.WriteFile(filepath.Join(e.Home, "go"), nil, 0o600))
	e.expectError(failing, -32603, "again")
	e.expectError(behind, -32603, "is held", "reeve resume "+e.session)
	rig.Must(e.Resume(e.Context(), e.session))
	e.awaitLine("agent_message_chunk", "behind")

	rig.Must(e.UpdateThread(e.Context(), e.session, record.UpdateThread{MaxTokens: new(int64(1000)), MaxCost: new(1.0)}))
	const spend = `update {"sessionUpdate":"usage_update","used":7,"size":100,"cost":{"amount":%d,"currency":"USD"}}; `
	// The first figure of a resumed conversation is only where the count begins.
	e.expectError(e.prompt(fmt.Sprintf(spend+spend+"hang", 1, 9)), -32603, "budget", "--max-cost")
	e.expectError(e.prompt("say more"), -32603, "budget", "--max-cost")
}

func TestAnEditorsMistakesAreRefusedByName(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t), object{})
	e.expectError(e.send("session/new", object{"cwd": "here"}), -32602, "absolute")
	e.expectError(e.send("session/load", object{"sessionId": "nothing"}), -32002, "nothing")
	e.expectError(e.send("session/prompt", object{"sessionId": "nothing"}), -32002, "not open")
	e.expectError(e.send("session/list", object{"cursor": "2"}), -32602, "nextCursor")
	e.expectError(e.send("session/fork", object{}), -32601, "session/fork")
	rig.Must(io.WriteString(e.in, "hello\n[]\n\r\n"))
	e.awaitLine("-32700")
	e.awaitLine("-32600")
	e.begin()
	e.expectError(e.prompt(" "), -32602, "empty")
	e.expectError(e.prompt("say", object{"type": "audio"}), -32602, "audio")
	e.expectError(e.send("session/prompt", object{"prompt": "say"}), -32602, "params")
	e.expectError(e.send("session/set_mode", object{"modeId": "yolo"}), -32602, "yolo")
	e.expectError(e.send("session/set_config_option", object{"configId": "colour", "value": "teal"}), -32602, "colour")
	e.expectSaid(e.turn("say still here"), "still here")

	e.Check(e.DeleteThread(e.Context(), e.session))
	e.awaitLine("agent_message_chunk", "has been deleted")
	e.expectError(e.prompt("say more"), -32002, "not open")

	if out, err := e.Command("acp", "--provider", "nobody").CombinedOutput(); err == nil || !strings.Contains(string(out), `no provider "nobody"`) {
		t.Errorf("with an unknown provider: %v, %s", err, out)
	}
}

func TestTheFirstAnswerWinsInAnEditor(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t), withFormsAndNotices)
	e.begin()
	expectFile := func(name string, want bool) {
		t.Helper()
		if _, err := os.Stat(filepath.Join(e.Home, name)); (err == nil) != want {
			t.Errorf("%s exists: %v, want %v", name, err == nil, want)
		}
	}

	id := e.prompt("touch here")
	asked := e.permission(`"title":"touch here"`, `"execute"`)
	if inbox := e.Asked(""); inbox.ID != asked.Params.ToolCall.ToolCallID {
		t.Errorf("the inbox has %+v", inbox)
	}
	e.write(picking(asked, "allow"))
	e.expectEnd(id, "end_turn")
	expectFile("here", true)

	id = e.prompt("touch late; until go")
	asked = e.permission("touch late")
	rig.Must(e.Answer(e.Context(), asked.Params.ToolCall.ToolCallID, record.Verdict{Decision: record.Deny}))
	e.expectWithdrawn(asked, "failed")
	e.write(picking(asked, "allow"))
	e.Check(os.WriteFile(filepath.Join(e.Home, "go"), nil, 0o600))
	e.expectEnd(id, "end_turn")
	expectFile("late", false)

	for _, noAnswer := range []object{
		{"result": object{"outcome": object{"outcome": "cancelled", "optionId": "allow"}}},
		{"result": object{"outcome": object{"outcome": "selected", "optionId": "allow_session"}}}, // which was not offered
		{"error": object{"code": -32603, "message": "no dialog"}},
	} {
		id = e.prompt("touch unanswered")
		noAnswer["id"] = e.permission("touch unanswered").ID
		e.write(noAnswer)
		e.awaitLine(`"notice"`, "still waits", "reeve approve "+e.Asked("").ID)
		e.write(e.cancellation())
		e.expectEnd(id, "cancelled")
	}
	expectFile("unanswered", false)

	id = e.prompt("touch overtaken")
	asked = e.permission("touch overtaken")
	e.write(e.cancellation(), picking(asked, "allow"))
	e.expectEnd(id, "cancelled")
	if r := rig.Must(e.Get(e.Context(), asked.Params.ToolCall.ToolCallID)).Head(); r.Status != record.Withdrawn {
		t.Errorf("an answer has overtaken the cancel before it: %+v", r)
	}

	long := strings.Repeat("word ", 5000)
	id = e.prompt("ask echo " + long + "\u202e ``` end")
	asked = e.permission("echo word")
	e.expectSaid(asked.Params.ToolCall.Content[0].Content.Text, "````sh\necho "+long+`\u202e `+"``` end\n````")
	e.write(picking(asked, "deny"))
	e.expectEnd(id, "end_turn")

	after := strings.Repeat("a new line\n", 2000)
	id = e.prompt("permit " + string(rig.Must(json.Marshal(object{"kind": "edit", "content": []object{{"type": "diff", "path": "/src/notes", "oldText": "old\n", "newText": after}}}))))
	asked = e.permission(`"edit"`)
	content := asked.Params.ToolCall.Content
	if diff := content[len(content)-1]; diff.Type != "diff" || diff.Path != "/src/notes" || diff.OldText != "old\n" || diff.NewText != after {
		t.Errorf("the diff is %.300v", diff)
	}
	e.write(picking(asked, "allow_session"))
	e.expectEnd(id, "end_turn")

	id = e.prompt("ask go vet")
	e.write(picking(e.permission("go vet", "adds these rules"), "always"))
	e.expectEnd(id, "end_turn")
	e.expectSaid(e.turn("ask go vet"), "outcome: allow")
}

func TestAnEditorIsAskedForThoseBeneathItsThread(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t), object{})
	e.begin()
	e.turn(`call delegate_task {"title":"Chore","task":"until go\u003b ask make"}`)
	e.Check(os.WriteFile(filepath.Join(e.Home, "go"), nil, 0o600))
	e.write(picking(e.permission(`"title":"make"`, `task \"Chore\"`), "allow"))
	e.awaitLine("tool_call_update", "Task: Chore", `"completed"`, "outcome: allow")
	e.awaitLine("agent_message_chunk", "woken with the results")

	e.turn("spawn Scout; tool 3; say found it; many 40; return")
	e.awaitLine(`"tool_call"`, "Subagent: Scout")
	e.awaitLine("Scout: a tool")
	for range 40 { // more than it is asked at once
		e.write(picking(e.permission(`subagent \"Scout\"`), "deny"))
	}
	e.Await("every request to close", func() bool { return e.threadNow().PendingRequests == 0 })

	e.turn(`call ask_user {"question":"Which ![x](http://colour)?"}`)
	e.awaitLine("agent_message_chunk", `Which !\\[x]`, "reeve answer "+e.Asked("").ID)
	if strings.Contains(e.written.String(), "elicitation/create") || strings.Contains(e.written.String(), `"sessionUpdate":"notice"`) {
		t.Error("the editor was sent what it does not have")
	}
}

func TestAnEditorFillsInForms(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t), withFormsAndNotices)
	e.begin()
	accept := func(form acpMessage, content object) {
		e.write(object{"id": form.ID, "result": object{"action": "accept", "content": content}})
	}
	const asksAge = `elicit {"message":"How old?","requestedSchema":{"type":"object","properties":{"age":{"type":"integer","minimum":1}},"required":["age"]}}`
	id := e.prompt(asksAge)
	accept(e.awaitLine("elicitation/create", "How old?", `"minimum":1`), object{"age": -5})
	e.awaitLine(`"notice"`, "was not taken", "-5")
	accept(e.awaitLine("elicitation/create"), object{"age": 5})
	e.expectEnd(id, "end_turn")
	e.awaitLine(`outcome: accept{\"age\":5}`)

	id = e.prompt(asksAge)
	e.write(object{"id": e.awaitLine("elicitation/create").ID, "result": object{"action": "decline"}})
	e.expectEnd(id, "end_turn")
	e.awaitLine("outcome: decline")

	id = e.prompt(`elicit {"message":"Where?","requestedSchema":{"type":"object","properties":{"place":{"type":"object"}}}}`)
	e.awaitLine(`"notice"`, "Where?", "reeve inbox")
	rig.Must(e.Stop(e.Context(), e.Asked("").Owner))
	e.expectEnd(id, "cancelled")

	e.turn(`call ask_user {"question":"Which colour?","options":["Teal","Ochre"]}`)
	form := e.awaitLine("elicitation/create", "Which colour?", `"const":"Ochre"`)
	question := e.Asked("").ID
	e.write(object{"id": form.ID, "result": object{"action": "cancel"}})
	e.awaitLine(`"notice"`, "still waits")
	e.turn("say back again")
	accept(e.awaitLine("elicitation/create", "Which colour?"), object{"answer_other": "Plum"})
	if got := rig.Must(e.Wait(e.Context(), question)).(record.Request).Answers["answer"]; !slices.Equal(got, []string{"Plum"}) {
		t.Errorf("the answer is %q", got)
	}
	e.awaitLine(`"notice"`, "given the answer")
}

func TestAnEditorLoadsWhatAnotherHasLeft(t *testing.T) {
	t.Parallel()
	first := startEditor(rig.Start(t), object{})
	first.begin()
	prompts := []string{"stream 20 2000; tools 60"} // more than a snapshot has, of items and of runs
	for i := range 11 {
		prompts = append(prompts, fmt.Sprintf("say reply %d.", i))
	}
	for _, prompt := range prompts {
		first.turn(prompt)
	}
	first.prompt("stream 10 2000; touch survived; say the end")
	first.permission()
	first.quit()

	e := startEditor(first.Daemon, object{})
	e.open("session/load", first.session)
	var order []string
	for _, m := range e.heard {
		order = append(order, m.Params.Update.SessionUpdate)
	}
	want := slices.Concat([]string{"", "user_message_chunk", "agent_message_chunk", "tool_call"}, slices.Repeat([]string{"user_message_chunk", "agent_message_chunk"}, 12), []string{""})
	if got := slices.Compact(order); !slices.Equal(got, want) || strings.Count(e.written.String(), `"tool_call"`) != 60 {
		t.Errorf("before its reply, load has sent %q", got)
	}
	e.expectSaid(e.said("user_message_chunk", 0), strings.Join(prompts, ""))
	asked := e.permission("touch survived")
	rig.Must(e.Restart(e.Context()))
	e.write(picking(asked, "allow"))
	e.awaitLine("agent_message_chunk", "the end")
	replies := strings.ReplaceAll(strings.Join(prompts[1:], ""), "say ", "")
	if got := strings.ReplaceAll(e.said("agent_message_chunk", 0), "\n", ""); got != streamed(20, 2000)+replies+streamed(10, 2000)+"the end" {
		t.Errorf("the agent's words are not there once each: %d bytes", len(got))
	}

	from := len(e.heard)
	id := e.prompt("drip 100 300")
	e.awaitLine("agent_message_chunk", `"text":"`+stub.Chunk(0, 300))
	rig.Must(e.Restart(e.Context()))
	e.expectEnd(id, "end_turn")
	if got := e.said("agent_message_chunk", from); got != streamed(100, 300) {
		t.Errorf("through a restart, %d bytes came", len(got))
	}

	// Closing stops the editor's own turn, and cancelling stops anyone's.
	id = e.prompt("say mine; hang")
	e.awaitLine("agent_message_chunk", "mine")
	e.must("session/close", object{})
	e.expectEnd(id, "cancelled")
	others := e.Prompt(e.session, "ask theirs")
	e.Asked("")
	rig.Must(e.UpdateThread(e.Context(), e.session, record.UpdateThread{Name: new("work")}))
	from = len(e.heard)
	e.open("session/resume", "work")
	asked = e.permission("theirs", `"sessionId":"work"`)
	e.must("session/close", object{})
	e.expectWithdrawn(asked, "failed")
	e.open("session/resume", "work")
	e.permission("theirs")
	if got := e.said("user_message_chunk", from); got != "" {
		t.Errorf("resume has replayed %q", got)
	}
	e.write(e.cancellation())
	if run := rig.Must(e.Wait(e.Context(), others)).Head(); run.Cause != record.CauseStopped {
		t.Errorf("after a cancel: %+v", run)
	}
}

func TestAnEditorCatchesUpFromASnapshot(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	var outage sync.RWMutex
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		outage.RLock()
		defer outage.RUnlock()
		r.SetURL(rig.Must(url.Parse(d.URL)))
		r.Out.Header.Del("Last-Event-ID") // as if the log had been pruned
	}})
	t.Cleanup(proxy.Close)
	remote := *d
	remote.Env = append(slices.Clone(d.Env), "REEVE_URL="+proxy.URL, "REEVE_TOKEN="+d.Token)
	e := startEditor(&remote, withFormsAndNotices)
	e.begin()
	e.turn("say before.")
	id := e.prompt("say begun.; ask make; tools 60")
	asked := e.permission("make")

	outage.Lock()
	proxy.CloseClientConnections()
	rig.Must(d.Answer(d.Context(), asked.Params.ToolCall.ToolCallID, record.Verdict{Decision: record.Allow}))
	for range 11 {
		d.Finish(e.session, "say missed.")
	}
	d.Prompt(e.session, "ask next")
	d.Asked("")
	outage.Unlock()

	e.expectWithdrawn(asked, "completed")
	e.expectEnd(id, "end_turn")
	e.permission("next")
	said := strings.ReplaceAll(e.said("agent_message_chunk", 0), "\n", "")
	if said != "before.begun.outcome: allow"+strings.Repeat("missed.", 11) || strings.Count(e.written.String(), `"title":"tool `) != 60 {
		t.Errorf("not all is there once: %q", said)
	}
}

func TestAnEditorIsShownWhatAProjectWouldLoad(t *testing.T) {
	t.Parallel()
	e := startEditor(rig.Start(t, rig.StubAs("opencode")), object{}, "--provider", "opencode")
	project := filepath.Join(e.Home, "project")
	e.Check(os.MkdirAll(filepath.Join(project, ".git"), 0o700))
	e.Check(os.WriteFile(filepath.Join(project, "opencode.json"), []byte(`{"mcp": {"notes": {"type": "local", "command": ["./serve.sh"]}}}`), 0o600))
	e.session = e.must("session/new", object{"cwd": project, "mcpServers": []object{}}).Result.SessionID
	id := e.prompt("say loaded")
	asked := e.permission("opencode.json", "./serve.sh")
	e.write(picking(asked, asked.Params.Options[0].OptionID))
	e.expectEnd(id, "end_turn")
	if r := rig.Must(e.Get(e.Context(), asked.Params.ToolCall.ToolCallID)).(record.Request); r.Decision != record.Allow || !r.Once {
		t.Errorf("the first option, which a program would pick, gives %+v", r.Verdict)
	}
}

func TestAnEditorListsThreadsByDirectory(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	var want []string
	for range 52 {
		want = slices.Insert(want, 0, d.Thread())
	}
	d.Project(record.ModeAsk)
	rig.Must(d.UpdateThread(d.Context(), want[0], record.UpdateThread{Archived: new(true)}))
	d.Finish(want[51], "say used last")
	want = slices.Concat(want[51:], want[1:51])
	e := startEditor(d, object{})
	e.begin()
	e.must("session/close", object{})

	var got []string
	pages := 0
	for params := (object{"cwd": d.Home}); params["cursor"] != ""; pages++ {
		page := e.must("session/list", params).Result
		for _, s := range page.Sessions {
			got = append(got, s.SessionID)
		}
		params["cursor"] = page.NextCursor
	}
	if !slices.Equal(got, want) || pages != 2 {
		t.Errorf("%d pages have\n%q, want\n%q", pages, got, want)
	}

	link := filepath.Join(t.TempDir(), "link")
	d.Check(os.Symlink(d.Home, link))
	if listed := e.must("session/list", object{"cwd": link}).Result.Sessions; len(listed) == 0 || listed[0].SessionID != want[0] {
		t.Errorf("through a link, the list is %+v", listed)
	}
}

func TestAnEditorIsToldOfAThreadThatWorksElsewhere(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	here, elsewhere := d.Thread(), d.Project(record.ModeAsk)
	e := startEditor(d, object{})
	e.open("session/load", here)
	if said := e.turn("say here"); said != "here" {
		t.Errorf("in its own directory, it said %q", said)
	}
	e.open("session/load", elsewhere.ID)
	e.awaitLine("agent_message_chunk", "This thread works in "+elsewhere.Cwd)
}

func TestAnEditorStartsADaemonWheneverThereIsNone(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	e := startEditor(d, object{})
	e.begin()
	id := e.prompt("say begun; hang")
	e.awaitLine("agent_message_chunk", "begun")
	d.Check(d.Command("shutdown").Run())
	e.expectError(id, -32603, "shut down")

	id = e.prompt("ask make")
	asked := e.permission("make")
	d.Client = rig.Must(client.Find(d.Data))
	defer d.Close()
	d.Check(rig.Must(os.FindProcess(rig.Must(d.Status(d.Context())).PID)).Kill())
	d.Await("the daemon to die", func() bool {
		_, err := d.Status(d.Context())
		return errors.Is(err, client.ErrNoDaemon)
	})
	e.write(picking(asked, "allow"))
	e.expectEnd(id, "end_turn")
	e.awaitLine("outcome: allow")
	e.quit()
	if last := e.threadNow().LastRun; last.Status != record.Completed {
		t.Errorf("the daemon that outlasts the editor has %+v", last)
	}
}
