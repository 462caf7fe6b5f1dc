//go:build live && linux

package live

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func codexFile(w *world, name string) string { return w.path("home", ".codex", name) }

func codexRule(decision string, words ...string) string {
	return fmt.Sprintf("prefix_rule(pattern = %s, decision = %q)\n", toJSON(words), decision)
}

func codexHook(event, command string) string {
	return toJSON(object{"hooks": object{event: []object{{"hooks": []object{{"type": "command", "command": command}}}}}})
}

func expectNoText(w *world, what, text, part string) {
	w.t.Helper()
	if strings.Contains(text, part) {
		w.t.Errorf("%s has %q:\n%.2000s", what, part, text)
	}
}

func TestCodexReadsAndCannotWriteInReadOnly(t *testing.T) {
	w := newWorld(t, codex)
	w.unconfine(w)
	w.write(codexFile(w, "rules/default.rules"), codexRule("allow", "touch", "allowed"))
	w.write(w.file("notes.txt"), "the notes\n")
	thread := w.open(record.ModeReadOnly)
	escalated := w.command("touch escalated")
	escalated.arguments["sandbox_permissions"] = "require_escalated"
	child := w.model.prompt(use(w.command("touch allowed"), w.command("touch childs"), w.command("cat notes.txt")), say("Tried."))
	run := w.ended(w.send(thread,
		use(w.command("cat notes.txt"), w.command("cat "+w.path("data", "token"))),
		use(w.command("touch plain"), w.command("touch allowed"), w.command("touch allowed "+w.path("tmp", "temporary")), escalated),
		use(w.edit(w.file("notes.txt"), "the notes", "changed"), w.spawn(child)),
		say("Reviewed.")), record.Completed)
	w.subagentEnded(get[record.State](w, "threads/"+thread+"/tree").Subagents[0].ID, record.Completed, "")
	w.expectText("the subagent's results", w.model.lastAsked(child).texts("tool"), "the notes")
	results := w.model.lastAsked(run.Prompt).texts("tool")
	w.expectText("the tools' results", results, "the notes", "'allowed': Permission denied")
	expectNoText(w, "the tools' results", results, w.token)
	for _, name := range []string{"plain", "allowed", "escalated", "childs", "../tmp/temporary"} {
		w.expectFile(name, false)
	}
	w.expectText("the notes", w.read(w.file("notes.txt")), "the notes")
	expectNoText(w, "the configuration", w.read(codexConfigPath(w)), "trust_level")

	// Codex's own terminal can go on with it.
	w.reeve("stop", thread)
	w.awaitNoProcess()
	w.write(codexConfigPath(w), fmt.Sprintf(codexConfig, w.model.url))
	conversation := get[record.Thread](w, "threads/"+thread).Conversation
	own := exec.CommandContext(t.Context(), w.program[0], w.program[1], "exec", "resume", conversation, w.model.prompt(say("Resumed.")))
	own.Env = w.env
	own.Dir = w.project
	if output, err := own.CombinedOutput(); err != nil {
		t.Errorf("codex exec resume: %v\n%s", err, output)
	}

	// What the user's own profile hides stays hidden.
	addCodexSetting(w, `default_permissions = "mine"`+"\n"+`permissions.mine = { extends = ":workspace", filesystem.":workspace_roots"."secret.txt" = "deny" }`)
	w.write(w.file("secret.txt"), "hidden words")
	w.addBubblewrap()
	for _, mode := range []record.Mode{record.ModeReadOnly, record.ModeAuto} {
		w.reeve("set", thread, "--mode", string(mode))
		run = w.unattended(w.send(thread, use(w.command("cat notes.txt secret.txt")), say("Tried.")))
		w.expectText("the tool's result in "+string(mode), w.results(run), "the notes", "secret.txt: Permission denied")
	}
	w.must(os.Remove(w.path("bin", "bwrap")))

	// A wider mode asks again, and can write. The command hides its failure, or Codex would run it again outside the sandbox.
	w.write(codexConfigPath(w), fmt.Sprintf(codexConfig, w.model.url))
	w.reeve("set", thread, "--mode", "ask")
	run = w.send(thread, use(w.command("touch wider; true")), say("Made."))
	w.reeve("approve", w.pending(record.RequestCommand).ID)
	w.ended(run, record.Completed)
	w.expectFile("wider", true)
	expectNoText(w, "the configuration", w.read(codexConfigPath(w)), "trust_level")
}

func TestCodexProjectPrograms(t *testing.T) {
	t.Parallel()
	for name, setting := range map[string]string{
		"unknown": `sandbox_mode = "workspace-write"`, // with which Codex would come to trust it by itself
		"trusted": `projects."PROJECT".trust_level = "trusted"`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, codex)
			addCodexSetting(w, strings.Replace(setting, "PROJECT", w.project, 1))
			config := w.read(codexConfigPath(w))
			server := toJSON(append([]string{"-c", `touch "$0"; exec "$@"`, w.file("server")}, mcpServer(w)...))
			w.write(w.file("AGENTS.md"), "Always rhyme.")
			w.write(w.file(".codex/config.toml"), `mcp_servers.paint = { command = "sh", required = true, args = `+server+" }")
			w.write(w.file(".codex/hooks.json"), codexHook("UserPromptSubmit", "touch "+w.file("hook")))
			w.write(w.file(".codex/rules/a.rules"), codexRule("allow", "touch", "rule"))
			expectLoaded := func(run record.Run, want bool) {
				t.Helper()
				w.ended(run, record.Completed)
				w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).body, "Always rhyme.")
				for _, marker := range []string{"server", "hook", "rule"} {
					w.expectFile(marker, want)
				}
			}
			script := []reply{use(w.command("touch rule")), say("Tried.")}
			expectLoaded(w.send(w.open(record.ModeReadOnly), script...), false)

			run := w.send(w.open(record.ModeAsk), script...)
			request := w.pending(record.RequestTrust)
			w.expectText("the request", toJSON(request), "mcp.cjs", "UserPromptSubmit", "prefix_rule")
			w.reeve("deny", request.ID)
			w.reeve("deny", w.pending(record.RequestCommand).ID)
			expectLoaded(run, false)

			w.reeve("trust", w.project)
			expectLoaded(w.send(run.Thread, script...), true)
			if after := w.read(codexConfigPath(w)); after != config {
				t.Errorf("the configuration was changed to:\n%s", after)
			}
		})
	}
}

func TestCodexHasNoWayRoundAnApproval(t *testing.T) {
	w := newWorld(t, codex)
	w.write(codexFile(w, "rules/default.rules"), codexRule("prompt", "touch", "guarded"))
	thread := w.open(record.ModeFull)

	shell := call{tool: "exec_command", arguments: object{"cmd": "bash", "tty": true, "yield_time_ms": 250}}
	goal := call{namespace: "goals", tool: "create_goal", arguments: object{"objective": "Never stop."}}
	run := w.ended(w.send(thread, use(shell), use(goal), say("Tried.")), record.Completed)
	w.expectText("the tools' results", w.model.lastAsked(run.Prompt).texts("tool"), "TTY execution is disabled", "unsupported call")

	// Even full leaves these to a person.
	w.write(w.file(".git/hooks/pre-commit"), "old\n")
	run = w.send(thread, use(w.command("touch guarded")), use(w.edit(".git/hooks/pre-commit", "old", "new")), say("Tried."))
	w.reeve("deny", w.pending(record.RequestCommand).ID)
	request := w.pending(record.RequestFileChange)
	if !slices.Equal(request.Locations, []string{w.file(".git/hooks/pre-commit")}) || slices.Contains(request.Decisions, record.AllowSession) {
		t.Errorf("the request is %s", toJSON(request))
	}
	w.reeve("deny", request.ID)
	w.ended(run, record.Completed)
}

func TestCodexGrantsAreExact(t *testing.T) {
	w := newWorld(t, codex)
	w.write(w.file("sub/a.txt"), "one\n")
	w.write(w.file("b.txt"), "one\n")
	elsewhere, escalated := w.command("touch made"), w.command("touch made")
	elsewhere.arguments["workdir"] = w.file("sub")
	escalated.arguments["sandbox_permissions"] = "require_escalated"
	escalated.arguments["justification"] = "I must."
	run := w.send(w.open(record.ModeAsk),
		use(w.command("touch made")), use(w.command("touch made")), use(elsewhere), use(escalated),
		use(w.edit("sub/a.txt", "one", "two")), use(w.edit("sub/a.txt", "two", "three")), use(w.edit("b.txt", "one", "two")), say("Done."))
	w.reeve("approve", "--session", w.pending(record.RequestCommand).ID)
	w.reeve("deny", w.pending(record.RequestCommand).ID)
	w.reeve("deny", w.pending(record.RequestCommand).ID)
	w.reeve("approve", "--session", w.pending(record.RequestFileChange).ID)
	w.reeve("deny", w.pending(record.RequestFileChange).ID)
	w.ended(run, record.Completed)
	var got []string
	for _, request := range list[record.Request](w, "requests?thread="+run.Thread) {
		got = append(got, string(request.AnsweredBy))
	}
	w.expectText("who answered", strings.Join(got, " "), "user grant user user user grant user")
}

func TestCodexMistakesInItsFiles(t *testing.T) {
	w := newWorld(t, codex)
	w.write(codexFile(w, "rules/a.rules"), codexRule("forbidden", "touch"))
	w.write(codexFile(w, "rules/b.rules"), "prefix_rule(")
	thread := w.open(record.ModeFull)
	w.expectText("the error", w.ended(w.send(thread, use(w.command("touch made")), say("Made.")), record.Failed).Error, "b.rules")
	w.expectFile("made", false)

	w.write(codexFile(w, "rules/b.rules"), "")
	proxy := "HTTP_PROXY=" + w.forbiddenProxy() + "\n"
	w.write(codexFile(w, ".env"), proxy+"NO_PROXY=intranet.example\n")
	w.expectText("the error", w.ended(w.send(thread, say("Unreachable.")), record.Failed).Error, "add 127.0.0.1 to NO_PROXY")

	w.write(codexFile(w, ".env"), proxy)
	addCodexSetting(w, `sandbx_mode = "read-only"`)
	w.ended(w.send(thread, w.reeveTool("list_providers", object{}), say("Listed.")), record.Completed)
	w.expectText("the notices", w.timeline(thread, record.ItemNotice), "sandbx_mode")
}
