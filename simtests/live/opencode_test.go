//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// opencodeConfig leaves permissions at their defaults, under which OpenCode by itself asks nothing.
const opencodeConfig = `{
	// Reeve has to add to this, comments and all.
	"model": "scripted/first", "enabled_providers": ["scripted", "busy"], "share": "disabled",
	"provider": {"scripted": {
		"npm": "@ai-sdk/openai-compatible", "models": {"first": {}, "other": {}},
		"options": {"baseURL": "%s/v1", "apiKey": "dummy"},
	}},
}`

var opencode = agent{
	name:    "opencode",
	pkg:     "opencode-ai",
	dialect: chatCompletions{},
	setUp: func(w *world) (command, env []string) {
		build := map[string]string{"amd64": "x64-baseline", "arm64": "arm64"}[runtime.GOARCH]
		return []string{filepath.Join(programs.Modules, "opencode-linux-"+build, "bin/opencode")}, []string{
			"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(opencodeConfig, w.model.url),
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
		}
	},
	command: func(line string) call {
		return call{tool: "bash", arguments: object{"command": line, "description": "A scripted command"}}
	},
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "edit", arguments: object{"filePath": path, "oldString": oldLine, "newString": newLine}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: server + "_" + tool, arguments: arguments}
	},
	otherModel:      "scripted/other",
	countsEveryCall: true,
}

func TestOpenCodeSettingsAreKept(t *testing.T) {
	w := newWorld(t, opencode)
	w.write(w.path("home", ".config", "opencode", "opencode.json"), toJSON(object{
		"permission": object{"bash": object{"touch allowed": "allow", "touch forbidden": "deny"}, "paint_pick": "allow"},
		"mcp":        object{"paint": object{"type": "local", "command": mcpServer(w)}},
	}))
	w.write(w.file("opencode.json"), `{"permission": {"edit": "deny", "reeve_*": "ask"}}`)
	w.serve()
	w.reeve("trust")
	w.write(w.file("notes.txt"), "old\n")
	run := w.send(w.open(record.ModeAsk),
		use(w.command("touch allowed")), use(w.command("touch forbidden")), use(w.edit(w.file("notes.txt"), "old", "new")),
		use(w.mcpTool("paint", "pick", object{})), w.reeveTool("list_providers", object{}), use(w.command("touch asked")), say("Tried all."))

	request := w.pending(record.RequestCommand)
	w.expectText("the only request", request.Command, "touch asked")
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	w.expectFile("allowed", true)
	w.expectFile("forbidden", false)
	w.expectFile("asked", true)
	if got := w.read(w.file("notes.txt")); got != "old\n" {
		t.Errorf("the file was edited to %q", got)
	}
	w.expectText("the tools' output", w.timeline(run.Thread, record.ItemTool), "picked white", "asks_verified")
}

func TestOpenCodeHidesNoRequest(t *testing.T) {
	w := newWorld(t, opencode)
	w.env = append(w.env, "OPENCODE_ENABLE_QUESTION_TOOL=1")
	// An agent's own rules outrank all others, so the tool is there to be called.
	w.write(w.file("opencode.json"), `{"agent": {"build": {"permission": {"task": "allow"}}}}`)
	thread := w.open(record.ModeAsk)
	w.reeve("trust")
	child := w.model.prompt(use(w.command("touch child")), say("The child is done."))
	task := call{tool: "task", arguments: object{"description": "A subagent", "prompt": child, "subagent_type": "general"}}
	question := call{tool: "question", arguments: object{"questions": []object{{"header": "Colour", "question": "Which?", "options": []object{}}}}}
	w.ended(w.send(thread, use(task), use(question), say("Neither.")), record.Completed)
	w.expectFile("child", false)

	// One denial fails both calls. The request for the other must not hold up the next.
	run := w.send(thread, use(w.command("touch one"), w.command("touch two")), use(w.command("touch three")), say("Done."))
	w.await("the request for the third command", patience, func() bool {
		request := w.pending(record.RequestCommand)
		decision := record.Deny
		if request.Command == "touch three" {
			decision = record.Allow
		}
		// The request for a call that has failed may be withdrawn first.
		w.request(http.MethodPost, "requests/"+request.ID+"/answer", record.Verdict{Decision: decision}, new(any))
		return decision == record.Allow
	})
	w.ended(run, record.Completed)
	w.expectFile("one", false)
	w.expectFile("two", false)
	w.expectFile("three", true)
}

func TestOpenCodeServersNeedAPassword(t *testing.T) {
	w := newWorld(t, opencode)
	w.write(w.path("home", ".config", "opencode", "opencode.json"), `{"server": {"port": 4097, "hostname": "0.0.0.0"}}`)
	for range 2 {
		run := w.ended(w.send(w.open(record.ModeAsk), say("Up.")), record.Completed)
		port := loopbackPort(w, w.session(run).PID)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/permission", port), nil)
		w.must(err)
		response, err := (&http.Client{Timeout: patience}).Do(request)
		w.must(err)
		w.must(response.Body.Close())
		if response.StatusCode != http.StatusUnauthorized {
			t.Errorf("without a password, OpenCode's server gives %s", response.Status)
		}
	}
}

// loopbackPort returns the port on which a process listens at 127.0.0.1.
func loopbackPort(w *world, pid int) uint64 {
	w.t.Helper()
	const loopback, listening = "0100007F:", "0A"
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	w.must(err)
	held := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have been closed since
		held[target] = true
	}
	for line := range strings.Lines(w.read("/proc/self/net/tcp")) {
		fields := strings.Fields(line)
		if digits, found := strings.CutPrefix(fields[1], loopback); found && fields[3] == listening && held["socket:["+fields[9]+"]"] {
			port, err := strconv.ParseUint(digits, 16, 16)
			w.must(err)
			return port
		}
	}
	w.t.Fatalf("process %d does not listen on loopback", pid)
	return 0
}
