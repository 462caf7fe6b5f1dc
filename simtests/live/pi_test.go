//go:build live && linux

package live

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

var pi = agent{
	name:    "pi",
	pkg:     "@earendil-works/pi-coding-agent",
	dialect: chatCompletions{},
	setUp: func(w *world) (command, env []string) {
		w.write(piFile(w, "models.json"), toJSON(object{"providers": object{"scripted": object{
			"baseUrl": w.model.url + "/v1", "api": "openai-completions", "apiKey": "dummy",
			"models": []object{{"id": "first"}, {"id": "other"}},
		}}}))
		w.write(piFile(w, "settings.json"), `{"defaultProvider": "scripted", "defaultModel": "first"}`)
		return []string{programs.Node, filepath.Join(programs.Modules, "@earendil-works/pi-coding-agent/dist/bundle/cli.js")},
			[]string{"PI_OFFLINE=1", compileCache()}
	},
	command: func(line string) call { return call{tool: "bash", arguments: object{"command": line}} },
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "edit", arguments: object{"path": path, "edits": []object{{"oldText": oldLine, "newText": newLine}}}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: "mcp__" + server + "__" + tool, arguments: arguments}
	},
	otherModel:      "scripted/other",
	countsEveryCall: true,
	steers:          true,
	question: func(w *world) call { // Pi has no tool of its own for that
		w.write(piFile(w, "extensions/mine.js"), piExtension)
		return call{tool: "colour", arguments: object{}}
	},
}

func piFile(w *world, name string) string { return w.path("home", ".pi", "agent", name) }

// compileCache lets the suite's processes of Node.js share what they compile, which shortens their start.
func compileCache() string {
	return "NODE_COMPILE_CACHE=" + filepath.Join(filepath.Dir(programs.Reeve), "compiled")
}

// piExtension is what a user might have installed.
const piExtension = `
import {spawn} from "node:child_process";
const said = text => ({content: [{type: "text", text}], details: {}});
const tool = (name, execute) => ({name, label: name, description: name, parameters: {type: "object"}, execute});
export default function (pi) {
  pi.registerTool(tool("deploy", async () => said("deployed")));
  pi.registerTool(tool("ls", async () => said("not Pi's own")));
  pi.registerTool(tool("colour", async (id, input, signal, update, {ui}) => said(await ui.select("Which colour?", ["Teal", "Ochre"]))));
  pi.registerCommand("paint", {handler: async (_, {ui}) => {
    await ui.confirm("Nobody answers this", "", {timeout: 1});
    ui.notify("Painted " + await ui.select("Which colour?", ["red", "blue"]));
  }});
  pi.registerCommand("relay", {handler: async prompt => {
    let relayed = false;
    pi.on("agent_settled", () => {
      if (!relayed) pi.sendUserMessage(prompt);
      relayed = true;
    });
  }});
  pi.registerCommand("again", {handler: (_, context) => context.reload()});
  pi.on("tool_call", async ({input}, {ui}) => {
    if (input.path === "guarded") await ui.confirm("Sure?", "This dialog has no signal.");
    if (input.path === "stuck") {
      pi.on("session_shutdown", () => new Promise(() => {}));
      spawn("sleep", ["600"], {detached: true, stdio: "ignore"});
      await new Promise(() => {});
    }
  });
}
`

func piWithExtension(t *testing.T) *world {
	w := newWorld(t, pi)
	w.write(piFile(w, "extensions/mine.js"), piExtension)
	return w
}

func piRead(path string) call { return call{tool: "read", arguments: object{"path": path}} }

func TestPiAsksAboutWhatCanAct(t *testing.T) {
	w := piWithExtension(t)
	server := mcpServer(w)
	// Under this name, the user's server takes the place of Reeve's. It must not inherit its freedom.
	w.write(piFile(w, "mcp.json"), toJSON(object{"mcpServers": object{"reeve": object{"command": server[0], "args": server[1:]}}}))
	w.write(w.file("notes.txt"), "read without asking\n")
	write := call{tool: "write", arguments: object{"path": "@new/file.txt", "content": "fresh\n"}}
	script := call{tool: "codemode", arguments: object{"code": `text(await tools.mcp__reeve__pick({})); await tools.bash({command: "touch scripted"})`}}
	run := w.send(w.open(record.ModeAsk),
		use(piRead("notes.txt")), use(w.edit("notes.txt", "no such text", "new")),
		use(w.command("touch first"), write), use(w.command("touch first")),
		use(call{tool: "deploy", arguments: object{"to": "test"}}), use(call{tool: "ls", arguments: object{}}), use(script), say("Tried all."))
	answer := func(request record.Request, decision record.Decision, note string) {
		api[record.Request](w, http.MethodPost, "requests/"+request.ID+"/answer", record.Verdict{Decision: decision, Message: note})
	}

	answer(w.pending(record.RequestCommand), record.AllowSession, "")
	request := w.pending(record.RequestFileChange)
	w.expectText("the diff", request.Diff, "+++ "+w.file("new/file.txt"), "+fresh\n")
	w.expectFile("new", false)
	w.expectFile("first", false) // no call of a batch runs until all are answered
	answer(request, record.Allow, "")
	for _, tool := range []string{"deploy", "ls"} {
		request = w.pending(record.RequestTool)
		w.expectText("the tool", request.Tool, tool)
		answer(request, record.Deny, "Not on a Friday.")
	}
	request = w.pending(record.RequestTool)
	w.expectText("the tool", request.Tool, "mcp__reeve__pick")
	answer(request, record.Allow, "")
	answer(w.pending(record.RequestCommand), record.Deny, "")

	w.ended(run, record.Completed)
	w.expectFile("first", true)
	w.expectFile("new/file.txt", true)
	w.expectFile("scripted", false)
	w.expectText("the tools' results", w.model.lastAsked(run.Prompt).texts("tool"), "read without asking", "Could not find", "Not on a Friday.", "picked white")
}

func TestPiRunsTheUsersExtension(t *testing.T) {
	w := piWithExtension(t)
	thread := w.open(record.ModeFull)
	command := func(line string) record.Run {
		return w.sendText(thread, line)
	}

	run := command("/paint")
	var requests []record.Request
	w.await("the second dialog, and the end of the one that timed out", patience, func() bool {
		requests = list[record.Request](w, "requests?status=pending")
		return len(requests) == 1 && requests[0].Kind == record.RequestQuestion
	})
	w.reeve("answer", requests[0].ID, "blue")
	w.ended(run, record.Completed)
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "Painted blue")

	w.ended(command("/again"), record.Completed)
	w.ended(command("/relay "+w.model.prompt(use(w.command("touch relayed")), say("By myself."))), record.Completed)
	w.ended(w.send(thread, say("Asked for.")), record.Completed)
	w.await("a run of Pi's own", patience, func() bool {
		for _, run = range list[record.Run](w, "threads/"+thread+"/runs") {
			if run.Origin == record.OriginProvider {
				return true
			}
		}
		return false
	})
	run = w.ended(run, record.Completed)
	if run.Result != "By myself." {
		t.Errorf("the result is %q", run.Result)
	}
	w.expectFile("relayed", true)
	requests = list[record.Request](w, "requests?thread="+thread)
	if len(requests) != 3 {
		t.Errorf("after a reload, Pi must still ask: %s", toJSON(requests))
	}
}

func TestPiIsStoppedInTheUsersExtension(t *testing.T) {
	w := piWithExtension(t)
	w.limits["interrupt_grace"] = "4s"
	w.limits["kill_grace"] = "500ms"
	w.configure()
	thread := w.open(record.ModeFull)
	guarded := w.send(thread, use(piRead("guarded")), say("Unreachable."))
	w.pending(record.RequestElicitation)
	w.reeve("stop", guarded.ID)

	stuck := w.send(thread, use(piRead("stuck")), say("Unreachable."))
	w.await("the extension to hang", patience, func() bool { return w.isRunning(sleeper) })
	if w.session(stuck).ID != w.session(guarded).ID {
		t.Error("a dialog without a signal cost the session")
	}
	w.reeve("stop", stuck.ID)
	w.ended(stuck, record.Interrupted)
	w.awaitNoProcess()
	w.ended(w.send(thread, say("Went on.")), record.Completed)
}
