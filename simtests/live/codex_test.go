//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/record"
)

// codexConfig leaves approvals and the sandbox at their defaults.
const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
suppress_unstable_features_warning = true
web_search = "disabled"
analytics.enabled = false
agents.max_depth = 2
features = { plugins = false, apps = false, default_mode_request_user_input = true }
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`

var codex = agent{
	name:    "codex",
	pkg:     "@openai/codex",
	dialect: responses{},
	setUp: func(w *world) (command, env []string) {
		w.write(codexConfigPath(w), fmt.Sprintf(codexConfig, w.model.url))
		// This is the wrapper that npm puts on the PATH. The real program is its child, and outlives its death.
		return []string{programs.Node, filepath.Join(programs.Modules, "@openai/codex/bin/codex.js")}, []string{"SCRIPTED_KEY=dummy"}
	},
	unconfine: func(w *world) { addCodexSetting(w, `sandbox_mode = "danger-full-access"`) },
	command: func(line string) call {
		return call{tool: "exec_command", arguments: object{"cmd": line, "yield_time_ms": 30000}}
	},
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "apply_patch", freeform: "*** Begin Patch\n*** Update File: " + path + "\n@@\n-" + oldLine + "\n+" + newLine + "\n*** End Patch"}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{namespace: "mcp__" + server, tool: tool, arguments: arguments}
	},
	otherModel:      "scripted-other",
	countsEveryCall: true,
	steers:          true,
	forks:           true,
	question: func(*world) call {
		return call{namespace: "message_user", tool: "request_user_input", arguments: object{"questions": []object{{
			"id": "colour", "header": "Colour", "question": "Which colour?",
			"options": []object{{"label": "Teal", "description": "Calm."}, {"label": "Ochre", "description": "Warm."}},
		}}}}
	},

	spawn: func(prompt string) call {
		return call{namespace: "multi_agent_v1", tool: "spawn_agent", arguments: object{"message": prompt}}
	},
	subagentEnd: `(() => {
  let root;
  return ({method, params}) => {
    root ??= params?.threadId;
    return params?.threadId !== root && (method === "turn/completed" || params?.status?.type === "idle");
  };
})()`,
}

// codexV2 is Codex with one of its newest models, which brings the second version of its subagents.
var codexV2 = func() agent {
	a := codex
	a.setUp = func(w *world) (command, env []string) {
		command, env = codex.setUp(w)
		w.write(codexConfigPath(w), strings.Replace(w.read(codexConfigPath(w)), "gpt-5.5", "gpt-6.3-astra", 1))
		return command, env
	}
	a.spawn = func(prompt string) call {
		name := "script_" + strings.TrimFunc(prompt, func(r rune) bool { return !unicode.IsDigit(r) })
		return call{namespace: "collaboration", tool: "spawn_agent", arguments: object{"task_name": name, "message": prompt, "fork_turns": "none"}}
	}
	return a
}()

func codexConfigPath(w *world) string { return w.path("home", ".codex", "config.toml") }

func addCodexSetting(w *world, line string) {
	w.write(codexConfigPath(w), line+"\n"+w.read(codexConfigPath(w)))
}

func TestCodexQuestion(t *testing.T) {
	w := newWorld(t, codex)
	run := w.send(w.open(record.ModeFull), use(w.question(w)), say("Noted."))
	request := w.pending(record.RequestQuestion)
	w.expectText("the question", toJSON(request.Questions), `"id":"colour"`, "Which colour?", `["Teal","Ochre"]`)
	w.reeve("answer", request.ID, "Ochre")
	w.ended(run, record.Completed)
	w.expectText("the tool's result", w.model.lastAsked(run.Prompt).texts("tool"), "Ochre")
}

func TestCodexKeepsAConversationThatIsInUse(t *testing.T) {
	w := newWorld(t, codex)
	w.addBubblewrap()
	holder := w.ended(w.send(w.open(record.ModeAsk), say("Mine.")), record.Completed)
	conversation := get[record.Thread](w, "threads/"+holder.Thread).Conversation
	// Each has a home of its own when it is confined, and must still meet the last one's lock.
	for _, mode := range []record.Mode{record.ModeAsk, record.ModeAuto, record.ModeReadOnly, record.ModeAsk} {
		thread := api[record.Thread](w, http.MethodPost, "threads", record.CreateThread{Cwd: w.project, Mode: mode, Conversation: conversation}).ID
		w.expectText("the error", w.ended(w.send(thread, say("Unreachable.")), record.Failed).Error, "open in another process")

		w.reeve("stop", holder.Thread)
		w.awaitNoProcess()
		run := w.ended(w.send(thread, say("Now mine.")), record.Completed)
		w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).texts("user"), holder.Prompt)
		holder = run
	}
}

// Only the newest models have this tool.
func TestCodexAsyncQuestion(t *testing.T) {
	w := newWorld(t, codexV2)
	w.endAgentsWithDaemon() // the question must outlast its session
	ask := call{tool: "request_user_input_async", arguments: object{"questions": []object{{"title": "Which colour?", "options": []string{"Teal", "Ochre"}}}}}
	run := w.ended(w.send(w.open(record.ModeAsk), use(ask), say("Went on.")), record.Completed)
	if run.Result != "Went on." {
		t.Errorf("the result is %q", run.Result)
	}
	w.expectText("the timeline", w.timeline(run.Thread, record.ItemMessage), "Which colour?", "Teal", "Ochre")

	request := w.pending(record.RequestQuestion)
	w.endDaemon(syscall.SIGKILL)
	w.awaitNoProcess()
	w.serve()
	w.reeve("answer", request.ID, w.model.prompt(say("Noted.")))
	if got := w.reeve("wait", run.Thread); got != "Noted." || request.Blocking {
		t.Errorf("the answer to %s gave %q", toJSON(request), got)
	}
}

func TestCodexMCPApprovalAndElicitation(t *testing.T) {
	w := newWorld(t, codex)
	command := mcpServer(w)
	addCodexSetting(w, fmt.Sprintf("mcp_servers.paint = { command = %q, args = %s, required = true }", command[0], toJSON(command[1:])))
	pick := use(w.mcpTool("paint", "pick", object{"wall": "north"}))
	run := w.send(w.open(record.ModeAsk), pick, pick, say("Picked."))

	request := w.pending(record.RequestTool)
	w.expectText("the request", request.Tool+string(request.Input), "paint.pick", "north")
	w.reeve("approve", "--session", request.ID)
	for _, colour := range []string{"teal", "ochre"} { // the second call needs no approval
		request = w.pending(record.RequestElicitation)
		w.expectText("the schema", string(request.Schema), "colour")
		api[record.Request](w, http.MethodPost, "requests/"+request.ID+"/answer", object{"decision": "allow", "content": object{"colour": colour}})
	}
	w.ended(run, record.Completed)
	w.expectText("the tools' output", w.timeline(run.Thread, record.ItemTool), "picked teal", "picked ochre")
}

func TestCodexSettingsAreKept(t *testing.T) {
	w := newWorld(t, codex)
	thread := w.open(record.ModeFull)
	// Codex runs a command again outside its sandbox if it fails there, so each of these succeeds.
	touch := func(names string, want bool) {
		t.Helper()
		config := w.read(codexConfigPath(w))
		w.ended(w.send(thread, use(w.command("touch "+names+"; true")), say("Tried.")), record.Completed)
		w.expectFile(strings.Fields(names)[0], want)
		w.reeve("stop", thread)
		if after := w.read(codexConfigPath(w)); after != config {
			t.Errorf("the configuration was changed to:\n%s", after)
		}
	}
	touch("by-default", true)
	touch("after-resuming", true)
	addCodexSetting(w, `sandbox_mode = "read-only"`)
	touch("confined", false)

	// In a new thread, a sandbox that can write would have Codex mark the project as trusted.
	w.write(codexConfigPath(w), fmt.Sprintf(codexConfig, w.model.url))
	addCodexSetting(w, `default_permissions = "mine"`+"\n"+`permissions.mine = { extends = ":workspace", filesystem.":workspace_roots".kept = "read" }`)
	w.write(w.file("kept/file"), "")
	thread = w.open(record.ModeFull)
	touch("by-profile kept/made", true)
	w.expectFile("kept/made", false)
}

// Reeve's tools are on loopback, as the model is here.
func TestCodexKeepsLoopbackFromTheProxy(t *testing.T) {
	w := newWorld(t, codex)
	w.env = append(w.env, "HTTP_PROXY="+w.forbiddenProxy(), "no_proxy=intranet.example")
	run := w.ended(w.send(w.open(record.ModeFull), use(w.command(`echo "$no_proxy"`)), say("Done.")), record.Completed)
	w.expectText("the hosts that are exempt", w.timeline(run.Thread, record.ItemTool), "intranet.example,")
}

// The newest models call their tools from a script.
func TestCodexAsksInCodeMode(t *testing.T) {
	w := newWorld(t, codexV2)
	run := w.send(w.open(record.ModeAsk), use(call{tool: "exec", freeform: `await tools.exec_command({cmd: "touch made"})`}), say("Done."))
	request := w.pending(record.RequestCommand)
	w.expectFile("made", false)
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	w.expectFile("made", true)
}

func TestCodexRunsItsScriptsWhenConfined(t *testing.T) {
	w := newWorld(t, codexV2)
	w.addBubblewrap()
	addCodexSetting(w, fmt.Sprintf("sqlite_home = %q", w.home("databases"))) // where it can no longer write
	w.write(w.file("notes.txt"), "the notes\n")
	for _, mode := range []record.Mode{record.ModeAuto, record.ModeReadOnly} {
		script := call{tool: "exec", freeform: `text((await tools.exec_command({cmd: "cat notes.txt"})).output)`}
		run := w.unattended(w.send(w.open(mode), use(script), say("Read.")))
		w.expectText("the script's result in "+string(mode), w.results(run), "the notes")
	}
}
