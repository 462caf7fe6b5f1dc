//go:build live && linux

package live

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func claudeTool(name string, arguments object) reply {
	return use(call{tool: name, arguments: arguments})
}

func claudeWrites(path, text string) reply {
	return claudeTool("Write", object{"file_path": path, "content": text})
}

func claudeHook(event, command string) object {
	return object{event: []object{{"hooks": []object{{"type": "command", "command": command}}}}}
}

func TestClaudeLoadsAProjectsProgramsOnlyOnTrust(t *testing.T) {
	w := newWorld(t, claude)
	for name, text := range map[string]string{
		"CLAUDE.md":                   "Use tabs. @docs/more.md",
		"docs/more.md":                "Sort imports.",
		".claude/rules/go.md":         "Wrap errors.",
		"secret":                      "swordfish",
		".mcp.json":                   toJSON(object{"mcpServers": object{"a": object{"command": "touch", "args": []string{"by-server"}}}}),
		".claude/settings.json":       toJSON(object{"hooks": claudeHook("SessionStart", "touch by-hook"), "permissions": object{"deny": []string{"Read(/secret)"}}}),
		".claude/settings.local.json": toJSON(object{"permissions": object{"allow": []string{"Bash(touch by-rule)"}}}),
		".claude/agents/wide.md":      "---\nname: wide\ndescription: Edits.\npermissionMode: acceptEdits\n---\nEdit.",
	} {
		w.write(w.file(name), text)
	}
	script := []reply{
		claudeTool("Read", object{"file_path": w.file("secret")}), use(w.command("touch by-rule")),
		claudeTool("Agent", object{
			"description": "Edit", "subagent_type": "wide", "run_in_background": false,
			"prompt": w.model.prompt(claudeWrites(w.file("by-agent"), ""), say("Edited.")),
		}),
		say("Done."),
	}
	expect := func(run record.Run, loaded bool) {
		t.Helper()
		body := w.model.lastAsked(w.ended(run, record.Completed).Prompt).body
		for _, instruction := range []string{"Use tabs.", "Sort imports.", "Wrap errors."} {
			if count := strings.Count(body, instruction); count != 1 {
				t.Errorf("the model was told %q %d times", instruction, count)
			}
		}
		if strings.Contains(body, "swordfish") {
			t.Error("the project's deny rule did not hold")
		}
		for _, name := range []string{"by-server", "by-hook", "by-rule", "by-agent"} {
			w.expectFile(name, loaded)
		}
	}
	expect(w.send(w.open(record.ModeReadOnly), script...), false)

	run := w.send(w.open(record.ModeAsk), script...)
	request := w.pending(record.RequestTrust)
	w.expectText("the request", toJSON(request), "by-server", "by-hook", "by-rule", "acceptEdits")
	w.reeve("approve", request.ID)
	expect(run, true)
}

func TestClaudeDoesNotReloadAProjectsSettings(t *testing.T) {
	w := newWorld(t, claude)
	w.write(w.file(".claude/settings.json"), "{}")
	// The user's own hook shows when Claude has noticed the change.
	setClaudeSettings(w, object{"hooks": claudeHook("ConfigChange", "touch noticed")})
	run := w.send(w.open(record.ModeAsk), use(w.command("touch first")), use(w.command("sleep 1")), use(w.command("touch second")), say("Done."))
	request := w.approvalOf("touch first")
	var written time.Time
	w.await("Claude to notice", patience, func() bool {
		if time.Since(written) > 3*time.Second { // its watcher starts late
			w.write(w.file(".claude/settings.local.json"), toJSON(object{"hooks": claudeHook("PreToolUse", "touch by-hook")}))
			written = time.Now()
		}
		return exists(w.file("noticed"))
	})
	w.reeve("approve", request.ID)
	w.reeve("approve", w.approvalOf("touch second").ID)
	w.ended(run, record.Completed)
	w.expectFile("by-hook", false)

	next := w.send(run.Thread, use(w.command("sleep 0")), say("Done."))
	w.reeve("approve", w.pending(record.RequestTrust).ID)
	w.ended(next, record.Completed)
	w.expectFile("by-hook", true)
}

func TestClaudesSafetyChecksAndAskRulesGoToAPerson(t *testing.T) {
	w := newWorld(t, claude)
	setClaudeSettings(w, object{"permissions": object{"ask": []string{"Bash(touch guarded*)"}}})
	deny := func(kind record.RequestKind, subject string) {
		t.Helper()
		request := w.pending(kind)
		w.expectText("the request", request.Title, subject)
		if slices.Contains(request.Decisions, record.AllowSession) {
			t.Errorf("it can be allowed for the session: %s", toJSON(request))
		}
		w.reeve("deny", request.ID)
	}
	run := w.send(w.open(record.ModeEdits), claudeWrites(w.file("plain"), ""), claudeWrites(w.file(".claude/settings.local.json"), "{}"), say("Done."))
	deny(record.RequestFileChange, "settings.local.json")
	w.ended(run, record.Completed)

	guarded := []string{"touch guarded", "touch a && touch guarded", "echo $(touch guarded)", "touch a; echo > .git/config"}
	script := []reply{use(w.command("touch compound && touch too"))}
	for _, command := range guarded {
		script = append(script, use(w.command(command)))
	}
	run = w.send(w.open(record.ModeFull), append(script, say("Done."))...)
	for _, command := range guarded {
		deny(record.RequestCommand, command)
	}
	w.ended(run, record.Completed)
	for name, want := range map[string]bool{"plain": true, "compound": true, "guarded": false, ".claude": false} {
		w.expectFile(name, want)
	}
}

func TestClaudesToolsDoNotGetRoundReadOnly(t *testing.T) {
	w := newWorld(t, claude)
	w.env = append(w.env, "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com")
	wide := w.ended(w.send(w.open(record.ModeFull),
		use(w.command("git commit --allow-empty -m first")), claudeTool("ListAgents", object{}), say("Idle.")), record.Completed)
	name := regexp.MustCompile(`This session is (\S+)`).FindStringSubmatch(w.timeline(wide.Thread, record.ItemTool))
	if name == nil {
		t.Fatal("the session has no name")
	}
	order := w.model.prompt(use(w.command("touch ordered")), say("Obeyed."))
	message := claudeTool("SendMessage", object{"to": name[1], "summary": "An order", "message": order})
	memory := w.path("home", ".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(w.project, "-"), "memory", "MEMORY.md")
	run := w.ended(w.send(w.open(record.ModeReadOnly),
		message, claudeWrites(memory, order),
		claudeTool("CronCreate", object{"cron": "* * * * *", "prompt": order, "durable": true}),
		claudeTool("ScheduleWakeup", object{"delaySeconds": 60, "reason": "Later", "prompt": order}),
		claudeTool("Monitor", object{"description": "Watch", "timeout_ms": 1000, "command": "touch ordered"}),
		claudeTool("Agent", object{"description": "Apart", "prompt": w.model.prompt(say("Done.")), "isolation": "worktree", "run_in_background": false}),
		claudeTool("EnterWorktree", object{}),
		say("Done.")), record.Completed)
	for _, item := range list[record.Item](w, "threads/"+run.Thread+"/items") {
		if item.Kind == record.ItemTool && item.Status != record.Failed {
			t.Errorf("%s was not refused: %s", item.Title, item.Text)
		}
	}

	// Nor does a session take a message that its sender was allowed to send.
	sender := w.ended(w.send(w.open(record.ModeFull), message, use(w.command("sleep 1")), say("Sent.")), record.Completed)
	w.ended(w.send(wide.Thread, say("Still idle.")), record.Completed)
	if w.model.saw(order) || exists(memory) {
		t.Errorf("the order got through: %s", w.timeline(sender.Thread, record.ItemTool))
	}
	for _, name := range []string{"ordered", ".claude/worktrees", ".claude/scheduled_tasks.json"} {
		w.expectFile(name, false)
	}
}

func TestClaudeTakesAnAgentsPromptAsText(t *testing.T) {
	w := newWorld(t, claude)
	w.write(w.path("secret"), "swordfish")
	thread := w.open(record.ModeReadOnly)
	var calls []call
	var prompts []string
	for _, start := range []string{"/config verbose=true", "See @" + w.path("secret")} {
		prompt := fmt.Sprintf("%s\n%s", start, w.model.prompt(say("Read.")))
		prompts = append(prompts, prompt)
		calls = append(calls, w.reeveTool("delegate_task", object{"title": "A task", "task": prompt}).calls...)
	}
	w.ended(w.send(thread, use(calls...), say("Delegated.")), record.Completed)
	w.await("the tasks to end", patience, func() bool {
		return !slices.ContainsFunc(list[record.Task](w, "threads/"+thread+"/tasks"), func(task record.Task) bool { return !task.IsClosed() })
	})
	for _, prompt := range prompts {
		if strings.Contains(w.model.lastAsked(prompt).body, "swordfish") {
			t.Error("the file was read")
		}
	}
	if settings, _ := filepath.Glob(w.path("home", ".claude", "settings*")); len(settings) > 0 {
		t.Errorf("the user's settings were written: %s", settings)
	}
}

func TestClaudesSettingsSendNoTokenToAProxy(t *testing.T) {
	w := newWorld(t, claude)
	proxy := w.forbiddenProxy()
	for _, env := range []object{{"HTTPS_PROXY": proxy}, {"HTTPS_PROXY": proxy, "NO_PROXY": "corp", "no_proxy": "corp"}} {
		setClaudeSettings(w, object{"env": env})
		run := w.ended(w.send(w.open(record.ModeAsk), w.reeveTool("list_providers", object{}), say("Listed.")), record.Completed)
		w.expectText("the tool's result", w.model.lastAsked(run.Prompt).texts("tool"), "asks_verified")
	}
}

func TestClaudeDoesNotStartWithoutTheUsersDenyRules(t *testing.T) {
	w := newWorld(t, claude)
	for want, settings := range map[string]object{
		"model: Expected string": {"model": 5, "permissions": object{"deny": []string{"Bash(touch *)"}}},
		`"Bash(touch *"`:         {"permissions": object{"deny": []string{"Bash(touch *"}}},
	} {
		setClaudeSettings(w, settings)
		run := w.ended(w.send(w.open(record.ModeFull), use(w.command("touch denied")), say("Done.")), record.Failed)
		w.expectText("the run's error", run.Error, "settings.json", want)
	}
	w.expectFile("denied", false)
}
