//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

var claude = agent{
	name:    "claude",
	pkg:     "@anthropic-ai/claude-code",
	dialect: anthropic{},
	setUp: func(w *world) (command, env []string) {
		// With install scripts off, npm leaves the program in the package for its platform.
		platform := "linux-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
		return []string{filepath.Join(programs.Modules, "@anthropic-ai/claude-code-"+platform, "claude")}, []string{
			"ANTHROPIC_BASE_URL=" + w.model.url, "ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
		}
	},
	command: func(line string) call { return call{tool: "Bash", arguments: object{"command": line}} },
	edit: func(path, oldLine, newLine string) call {
		return call{tool: "Edit", arguments: object{"file_path": path, "old_string": oldLine, "new_string": newLine}}
	},
	mcpTool: func(server, tool string, arguments object) call {
		return call{tool: "mcp__" + server + "__" + tool, arguments: arguments}
	},
	otherModel:      "scripted-other",
	countsEveryCall: true,
	costOfCall:      claudeCallCost,
	steers:          true,
	forks:           true,
	question: func(*world) call {
		return call{tool: "AskUserQuestion", arguments: object{"questions": []object{{
			"header": "Colour", "question": "Which colour?", "multiSelect": false,
			"options": []object{{"label": "Teal", "description": "Calm."}, {"label": "Ochre", "description": "Warm."}},
		}}}}
	},

	spawn:       func(prompt string) call { return spawnInClaude(prompt, true) },
	subagentEnd: `line => line.subtype === "task_notification" || line.subtype === "task_updated"`,
}

func spawnInClaude(prompt string, background bool) call {
	return call{tool: "Agent", arguments: object{
		"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": background,
	}}
}

func setClaudeSettings(w *world, settings object) {
	w.write(w.path("home", ".claude", "settings.json"), toJSON(settings))
}

func backgroundShell(line string) reply {
	return use(call{tool: "Bash", arguments: object{"command": line, "run_in_background": true}})
}

// runsOnceIdle waits for the thread to be idle with at least this many runs.
func (w *world) runsOnceIdle(thread string, count int) (runs []record.Run) {
	w.t.Helper()
	w.await(fmt.Sprintf("the thread to be idle after %d runs", count), patience, func() bool {
		runs = list[record.Run](w, "threads/"+thread+"/runs")
		return len(runs) >= count && runs[len(runs)-1].IsClosed() && get[record.Thread](w, "threads/"+thread).Status == record.Idle
	})
	return runs
}

func TestClaudeAsksWhateverItsSettings(t *testing.T) {
	w := newWorld(t, claude)
	setClaudeSettings(w, object{"permissions": object{"defaultMode": "acceptEdits", "allow": []string{"Bash(touch by-rule)"}}})
	notes := w.file("notes.txt")
	w.write(w.file("sub/file"), "")
	run := w.send(w.open(record.ModeAsk),
		use(w.command("touch by-rule")),
		use(w.command("touch twice")), use(w.command("touch twice")), use(w.command("touch twice more")),
		use(w.command("cd sub")), use(w.command("touch twice")),
		claudeWrites(notes, "one\n"), claudeWrites(notes, "two\n"), claudeWrites(w.file("other.txt"), "three\n"),
		use(call{tool: "EnterPlanMode", arguments: object{}}), use(w.command("touch planned")),
		use(call{tool: "ExitPlanMode", arguments: object{}}), use(w.command("touch after")),
		say("Done."))

	w.reeve("approve", "--session", w.approvalOf("touch twice").ID)
	w.reeve("deny", w.approvalOf("touch twice more").ID)
	request := w.approvalOf("touch twice")
	w.expectText("the directory", request.Cwd, w.file("sub"))
	w.reeve("deny", request.ID)
	request = w.pending(record.RequestFileChange)
	w.expectText("the diff", request.Diff, "--- /dev/null", "+one")
	w.reeve("approve", "--session", request.ID)
	request = w.pending(record.RequestFileChange)
	w.expectText("the diff", request.Diff, "other.txt")
	w.reeve("deny", request.ID, "--message", "Leave that one.")
	w.reeve("deny", w.approvalOf("touch planned").ID)
	w.reeve("approve", w.pending(record.RequestTool).ID)
	w.reeve("deny", w.approvalOf("touch after").ID)
	w.ended(run, record.Completed)

	w.expectText("the file", w.read(notes), "two")
	w.expectText("the tools' results", w.model.lastAsked(run.Prompt).texts("tool"), "Leave that one.")
	for name, want := range map[string]bool{"by-rule": true, "twice": true, "other.txt": false, "sub/planned": false, "sub/after": false, "more": false, "sub/twice": false, ".claude": false} {
		w.expectFile(name, want)
	}
}

func TestClaudeQuestionAndElicitation(t *testing.T) {
	w := newWorld(t, claude)
	command := mcpServer(w)
	w.write(w.path("home", ".claude.json"), toJSON(object{"mcpServers": object{
		"paint": object{"command": command[0], "args": command[1:], "alwaysLoad": true},
	}}))
	pick := use(w.mcpTool("paint", "pick", object{"wall": "south"}))
	run := w.send(w.open(record.ModeAsk), use(w.question(w)), pick, pick, say("Picked."))

	request := w.pending(record.RequestQuestion)
	w.expectText("the question", toJSON(request.Questions), "Which colour?", `["Teal","Ochre"]`)
	w.reeve("answer", request.ID, "The ceiling")
	request = w.pending(record.RequestTool)
	w.expectText("the request", request.Tool+string(request.Input), "paint.pick", "south")
	w.reeve("approve", "--session", request.ID)
	for _, colour := range []string{"teal", "ochre"} { // the second call needs no approval
		request = w.pending(record.RequestElicitation)
		if request.Owner != run.ID || request.Item == "" {
			t.Errorf("the elicitation is not tied to its call: %s", toJSON(request))
		}
		api[record.Request](w, http.MethodPost, "requests/"+request.ID+"/answer", object{"decision": "allow", "content": object{"colour": colour}})
	}
	w.ended(run, record.Completed)
	w.expectText("the tools' output", w.timeline(run.Thread, record.ItemTool), "The ceiling", "picked teal", "picked ochre")
}

func TestClaudeStopEndsItsOwnBackgroundShells(t *testing.T) {
	w := newWorld(t, claude)
	const earlier, own, ofSubagent = "sleep 601", "sleep 602", "sleep 603"
	thread := w.open(record.ModeAsk)
	first := w.ended(w.send(thread, backgroundShell(earlier), say("Left running.")), record.Completed)
	run := w.send(thread, backgroundShell(own), w.subagent(backgroundShell(ofSubagent), say("Waiting.")), use(w.command("touch never")), say("Stopped."))
	w.approvalOf("touch never")
	w.await("the shells, and the subagent's end", patience, func() bool {
		ended := slices.ContainsFunc(get[record.State](w, "threads/"+thread+"/tree").Subagents, func(s record.Subagent) bool { return s.IsClosed() })
		return ended && w.isRunning(earlier) && w.isRunning(own) && w.isRunning(ofSubagent)
	})

	w.reeve("stop", run.ID)
	w.await("the run's shells to end", killLimit, func() bool { return !w.isRunning(own) && !w.isRunning(ofSubagent) })
	if next := w.ended(w.send(thread, say("Went on.")), record.Completed); next.Session != first.Session || !w.isRunning(earlier) {
		t.Error("the earlier run's shell was not spared")
	}
	if subagents := get[record.State](w, "threads/"+thread+"/tree").Subagents; len(subagents) != 4 { // three are jobs
		t.Errorf("the end of its shell woke the subagent: %s", toJSON(subagents))
	}
}

func TestClaudeBeginsItsOwnTurns(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeAsk)
	report := w.model.prompt(say("The real answer."))
	first := w.ended(w.send(thread,
		w.subagent(use(w.command("touch reporter")), say(report)),
		w.subagent(use(w.command("touch victim")), say("Unreachable.")),
		say("Spawned.")), record.Completed)
	reporter, victim := w.approvalOf("touch reporter"), w.approvalOf("touch victim")

	// A report that waits for a run's next tool result outlasts the stop of that run.
	second := w.send(thread, use(w.command("touch never")), say("Unreachable."))
	w.approvalOf("touch never")
	w.reeve("approve", reporter.ID)
	w.subagentEnded(reporter.Owner, record.Completed, "")
	w.reeve("stop", second.ID)
	var runs []record.Run
	awaitRun := func(count int) record.Run {
		w.await("Claude to begin a turn", patience, func() bool {
			runs = list[record.Run](w, "threads/"+thread+"/runs")
			return len(runs) >= count
		})
		return runs[count-1]
	}
	if own := w.ended(awaitRun(3), record.Completed); own.Origin != record.OriginProvider || own.Result != "The real answer." {
		t.Errorf("the turn after the report is %s", toJSON(own))
	}

	w.reeve("stop", victim.Owner)
	if provoked := w.ended(awaitRun(4), record.Interrupted); provoked.Origin != record.OriginProvider {
		t.Errorf("the turn after the stop is %s", toJSON(provoked))
	}
	runs = w.runsOnceIdle(thread, 4)
	if len(runs) != 4 || w.session(first).IsClosed() {
		t.Errorf("the stop did not end with one turn, in the same session: %s", toJSON(runs))
	}
}

func TestClaudeForegroundAndWokenSubagents(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeAsk)
	foreground := func(replies ...reply) reply { return use(spawnInClaude(w.model.prompt(replies...), false)) }
	run := w.send(thread, foreground(foreground(use(w.command("touch inner"))), use(w.command("touch outer")), say("Done.")), say("Both ended."))
	inner := get[record.Subagent](w, "subagents/"+w.approvalOf("touch inner").Owner)
	w.reeve("stop", inner.ID)
	request := w.approvalOf("touch outer")
	if outer := w.asker(request, run.ID); inner.Owner != outer.ID {
		t.Errorf("the inner subagent belongs to %s, want %s", inner.Owner, outer.ID)
	}
	w.reeve("approve", request.ID)
	w.ended(run, record.Completed)
	w.subagentEnded(request.Owner, record.Completed, "")
	w.expectFile("inner", false)

	// The agent hears its shell's description when that ends.
	shell := backgroundShell("touch began; until [ -e released ]; do sleep 0.05; done")
	shell.calls[0].arguments["description"] = w.model.prompt(use(w.command("touch woken")), say("Done again."))
	run = w.ended(w.send(thread, w.subagent(shell, say("Waiting.")), say("Spawned.")), record.Completed)
	request = w.approvalOf("touch began")
	w.reeve("approve", request.ID)
	w.subagentEnded(request.Owner, record.Completed, "")
	w.await("the turn after its report", patience, func() bool {
		runs := list[record.Run](w, "threads/"+thread+"/runs")
		return len(runs) == 3 && runs[2].IsClosed()
	})
	w.write(w.file("released"), "")
	request = w.approvalOf("touch woken")
	woken := w.asker(request, run.Session)
	w.reeve("approve", request.ID)
	w.subagentEnded(woken.ID, record.Completed, "")
	w.runsOnceIdle(thread, 4)
}

func TestClaudeResumes(t *testing.T) {
	w := newWorld(t, claude)
	w.serve()
	for conversation, reason := range map[string]string{"11111111-2222-4333-8444-555555555555": "No conversation found", "a title": "UUID"} {
		thread := api[record.Thread](w, http.MethodPost, "threads", record.CreateThread{Cwd: w.project, Conversation: conversation}).ID
		lost := w.ended(w.send(thread, say("Unreachable.")), record.Failed)
		w.expectText("the run's error", lost.Error, reason, "--fresh")
		if kept := get[record.Thread](w, "threads/"+thread).Conversation; kept != conversation || w.model.saw(lost.Prompt) {
			t.Errorf("the prompt ran, or the conversation is now %q", kept)
		}
	}

	thread := w.open(record.ModeAsk)
	first := w.ended(w.send(thread, w.subagent(use(w.command("touch never"))), say("Spawned.")), record.Completed)
	w.approvalOf("touch never")

	// The subagent that dies with it gives the next process an empty turn.
	w.awaitSavedByClaude(thread, "Spawned.")
	w.must(syscall.Kill(w.session(first).PID, syscall.SIGKILL))
	w.await("the session to close", patience, func() bool { return w.session(first).IsClosed() })
	next := w.ended(w.send(thread, say("Went on.")), record.Completed)
	w.expectText("what the model was sent", w.model.lastAsked(next.Prompt).texts("user"), first.Prompt)
	if runs := w.runsOnceIdle(thread, 2); len(runs) != 2 || next.Result != "Went on." {
		t.Errorf("the runs are %s", toJSON(runs))
	}
}

func TestClaudeResumesWhatFollowsAClear(t *testing.T) {
	w := newWorld(t, claude)
	thread := w.open(record.ModeAsk)
	forgotten := w.ended(w.send(thread, say("Before.")), record.Completed)
	w.reeve("send", thread, "/clear")
	for range 2 { // the first of these resumes a conversation that has had no other prompt
		w.reeve("stop", thread)
		run := w.ended(w.send(thread, say("After.")), record.Completed)
		if strings.Contains(w.model.lastAsked(run.Prompt).texts("user"), forgotten.Prompt) {
			t.Error("the conversation from before the clear was resumed")
		}
	}
	if notices := w.timeline(thread, record.ItemNotice); notices != "Claude has begun a new conversation." {
		t.Errorf("the notices are %q", notices)
	}
}

func TestClaudeNotLoggedIn(t *testing.T) {
	w := newWorld(t, claude)
	w.env = slices.DeleteFunc(w.env, func(entry string) bool { return strings.HasPrefix(entry, "ANTHROPIC_API_KEY=") })
	run := w.ended(w.send(w.open(record.ModeAsk), say("Unreachable.")), record.Failed)
	w.expectText("the run's error", run.Error, "Not logged in", "claude auth login")
}

func TestClaudeSubagentReachesReevesToolsPastAProxy(t *testing.T) {
	w := newWorld(t, claude)
	w.env = append(w.env, "HTTPS_PROXY="+w.forbiddenProxy())
	setClaudeSettings(w, object{"permissions": object{"ask": []string{"mcp__reeve__task_list"}}})

	child := w.model.prompt(w.reeveTool("list_providers", object{}), w.reeveTool("task_list", object{}), say("Listed."))
	w.ended(w.send(w.open(record.ModeReadOnly), use(spawnInClaude(child, false)), say("Done.")), record.Completed)
	w.expectText("the tools' results", w.model.lastAsked(child).texts("tool"), "asks_verified")
	if requests := list[record.Request](w, "requests"); len(requests) > 0 {
		t.Errorf("it asked: %s", toJSON(requests))
	}
}
