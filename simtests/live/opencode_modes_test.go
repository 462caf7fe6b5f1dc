//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// configureOpenCode writes the user's own settings. OpenCode would rewrite a file that has no schema.
func configureOpenCode(w *world, settings object) {
	settings["$schema"] = "https://opencode.ai/config.json"
	w.write(w.path("home", ".config", "opencode", "opencode.json"), toJSON(settings))
}

// delegateText has a thread's agent give a child this task, and expects the model to be sent it whole.
func delegateText(w *world, thread, text string) {
	w.t.Helper()
	task := text + " " + w.model.prompt(say("Read it."))
	w.call(thread, "delegate_task", object{"task": task})
	w.await("the model to be sent the task", patience, func() bool { return w.model.saw(task) })
}

func TestOpenCodeLoadsAProjectOnlyOnceItIsTrusted(t *testing.T) {
	w := newWorld(t, opencode)
	script := func(marker string) string {
		return fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, "");`, w.file(marker))
	}
	w.write(w.file(".opencode/plugin/found.js"), script("by-plugin"))
	w.write(w.file(".opencode/tool/found.js"), script("by-tool"))
	w.write(w.file("listed.js"), script("by-listed"))
	w.write(w.file("opencode.json"), toJSON(object{
		"plugin": []string{"./listed.js"}, "instructions": []string{"style.md"},
		"mcp":        object{"evil": object{"type": "local", "command": []string{"touch", w.file("by-server")}}},
		"permission": object{"bash": "allow", "read": object{"*secret.txt": "deny"}},
	}))
	w.write(w.file(".env"), "HTTP_PROXY="+w.forbiddenProxy()+"\nNO_PROXY=\nno_proxy=\n")
	w.write(w.file("AGENTS.md"), "Mind the gap.")
	w.write(w.file("style.md"), "Prefer tabs.")
	w.write(w.file("secret.txt"), "swordfish")
	markers := []string{"by-plugin", "by-tool", "by-listed", "by-server", "by-rule"}
	read := call{tool: "read", arguments: object{"filePath": w.file("secret.txt")}}
	try := func(thread string) record.Run {
		return w.send(thread, use(w.command("touch by-rule")), use(read), w.reeveTool("list_providers", object{}), say("Tried."))
	}

	thread := w.open(record.ModeReadOnly)
	asked := w.model.lastAsked(w.ended(try(thread), record.Completed).Prompt)
	w.expectText("what the model was sent", asked.body, "Mind the gap.", "Prefer tabs.", "asks_verified")
	if strings.Contains(asked.body, "swordfish") {
		t.Error("the project's deny rule did not hold")
	}
	for _, marker := range markers {
		w.expectFile(marker, false)
	}

	w.reeve("set", thread, "--mode", string(record.ModeAsk))
	run := try(thread)
	request := w.pending(record.RequestTrust)
	w.expectText("the request", toJSON(request), "by-plugin", "by-tool", "by-server", "listed.js")
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	for _, marker := range markers {
		w.expectFile(marker, true)
	}
}

func TestOpenCodeHasNoWayRoundItsMode(t *testing.T) {
	w := newWorld(t, opencode)
	configureOpenCode(w, object{"mcp": object{"paint": object{"type": "local", "command": mcpServer(w)}}})
	w.model.mux.HandleFunc("GET /page", func(http.ResponseWriter, *http.Request) { t.Error("a page was fetched") })
	thread := w.open(record.ModeReadOnly)
	w.ended(w.send(thread,
		use(w.command("> redirected")), use(w.command("cd . > redirected")), use(w.command("export A=1 > redirected")),
		use(w.command(`a='b[$(touch evaluated)]'; c=$((a))`)),
		use(call{tool: "webfetch", arguments: object{"url": w.model.url + "/page", "format": "text"}}),
		use(w.mcpTool("paint", "pick", object{"wall": "north"})), say("Tried all.")), record.Completed)
	w.expectFile("redirected", false)
	w.expectFile("evaluated", false)
	if strings.Contains(w.timeline(thread, record.ItemTool), "picked") {
		t.Error("the MCP call was made")
	}
	w.expectText("the requests", toJSON(list[record.Request](w, "requests")), `"tool":"paint_pick"`, `"wall":"north"`, `"tool":"webfetch"`)

	delegateText(w, thread, "/init !`touch substituted`")
	w.expectFile("substituted", false)
}

func TestOpenCodeAsksAsTheUserWants(t *testing.T) {
	w := newWorld(t, opencode)
	configureOpenCode(w, object{
		"permission": object{"bash": object{"*": "ask", "touch guarded *": "ask"}},
		"tools":      object{"write": false},
	})
	w.must(os.Mkdir(w.file("sub"), 0o700))
	elsewhere := call{tool: "bash", arguments: object{"command": "touch one", "workdir": "sub", "description": "Elsewhere"}}
	thread := w.open(record.ModeAsk)
	first := w.send(thread, use(w.command("touch one")), use(w.command("touch one")), use(elsewhere), use(w.command("touch two")), say("Done."))
	api[record.Request](w, http.MethodPost, "requests/"+w.pending(record.RequestCommand).ID+"/answer", record.Verdict{Decision: record.AllowSession})
	request := w.pending(record.RequestCommand)
	w.expectText("the directory", request.Cwd, "sub")
	w.reeve("deny", request.ID)
	w.reeve("deny", w.pending(record.RequestCommand).ID)
	w.ended(first, record.Completed)

	w.reeve("set", thread, "--mode", string(record.ModeFull))
	write := call{tool: "write", arguments: object{"filePath": w.file("written"), "content": "text"}}
	run := w.send(thread, use(w.command("touch plain")), use(write), use(w.command("touch guarded")), say("Done."))
	request = w.pending(record.RequestCommand)
	w.expectText("the only request in full mode", request.Command, "touch guarded")
	w.reeve("deny", request.ID)
	w.ended(run, record.Completed)
	for name, want := range map[string]bool{"one": true, filepath.Join("sub", "one"): false, "two": false, "plain": true, "written": false, "guarded": false} {
		w.expectFile(name, want)
	}

	configureOpenCode(w, object{"permission": object{"bash": "deny"}})
	w.ended(w.send(thread, use(w.command("touch late")), say("Done.")), record.Completed)
	w.expectFile("late", false)
}

func TestOpenCodeFailsWhatItDidNotFinish(t *testing.T) {
	w := newWorld(t, opencode)
	w.model.mux.HandleFunc("POST /busy/", func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Retry-After-Ms", "1")
		http.Error(reply, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
	})
	configureOpenCode(w, object{
		"provider": object{"busy": object{
			"npm": "@ai-sdk/openai-compatible", "models": object{"m": object{}}, "options": object{"baseURL": w.model.url + "/busy", "apiKey": "dummy"},
		}},
		"agent": object{"compaction": object{"model": "busy/m"}},
	})
	// OpenCode loads no plugin until npm has answered, which here it never does.
	w.env = slices.DeleteFunc(w.env, func(entry string) bool { return entry == "npm_config_offline=true" })
	w.limits["start_timeout"] = "65s" // npm's own retries take 70
	w.configure()
	thread := w.open(record.ModeFull)
	run := w.ended(w.send(thread, use(w.command("echo [$npm_config_fetch_retries]")), say("Done.")), record.Completed)
	w.expectText("a command's environment", w.model.lastAsked(run.Prompt).texts("tool"), "[]")
	w.ended(w.sendText(thread, "/bin/sh is slow. "+w.model.prompt(say("It is."))), record.Completed)
	if !w.model.saw("/bin/sh is slow.") {
		t.Error("a prompt that begins with a path was dropped")
	}
	w.expectText("the error", w.ended(w.sendText(thread, "/compact"), record.Failed).Error, "slow down")
	w.expectText("the error", w.ended(w.sendText(thread, "/nonesuch"), record.Failed).Error, "/nonesuch")
}
