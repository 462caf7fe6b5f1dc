//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// claudeCallCost is what Claude takes one reply of its default model to cost.
const claudeCallCost = (4*(inputTokens-cachedTokens) + 0.2*cachedTokens + 20*outputTokens) / 1e6

func newClaudeUser(w *world) *apiUser {
	w.write(w.home(".claude/skills/ship/SKILL.md"), skillFile("allowed-tools: Bash(touch *), Write\n"))
	return newAPIUser(w, func(args []string, prompt string) []string { return append(args, "--print", prompt) })
}

func TestClaudeFromItsTerminalAndBack(t *testing.T) {
	w := newWorld(t, claude)
	w.write(w.home(".claude.json"), toJSON(object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{"dummy"}},
		"projects": object{w.project: object{"hasTrustDialogAccepted": true}},
	}))
	u := newClaudeUser(w)
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	u.expectModels(record.Model{ID: "default", Default: true, Efforts: efforts}, record.Model{ID: "opus", Efforts: efforts})

	began := u.beginsOutside()
	u.expectSpent(u.imports(record.CreateThread{Conversation: u.onlyConversation(began).ID, Effort: "xhigh"}, began), 1, claudeCallCost)
	u.expectText("the request", u.lastRequest().body, `"effort":"xhigh"`)
	u.expectContext(record.Context{Used: inputTokens + outputTokens, Size: 1_000_000})
	u.expectText("the terminal's request", u.handsOffToTerminal().body, `"effort":"xhigh"`)

	for model, problem := range map[string]string{"claude-sonnet-4-5": "takes no effort", "claude-opus-4-6": "the effort high in place of xhigh"} {
		u.choose(model, "xhigh")
		u.expectText("the error", u.types("Unreachable.", record.Failed).Error, problem)
	}
}

func TestClaudeAttachmentsAndCommands(t *testing.T) {
	w := newWorld(t, claude)
	w.addBubblewrap()
	w.write(w.home(".claude/skills/apart/SKILL.md"), "---\ndescription: Runs apart.\ncontext: fork\nallowed-tools: Bash(touch *)\n---\n$ARGUMENTS")
	const asks = `{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}`
	setClaudeSettings(w, object{"hooks": claudeHook("PreToolUse", `case "$(cat)" in *'touch hooked'*) echo '`+asks+`';; esac`)})
	u := newClaudeUser(w)
	for _, mode := range []record.Mode{record.ModeReadOnly, record.ModeAuto, record.ModeAsk} {
		u.begins(record.CreateThread{Mode: mode})
		u.attachesLiterally(u.picture(), u.paper())
	}

	u.expectText("the output", u.types("/cost", record.Completed).Result, "Estimated cost")
	u.expectText("the error", u.types("/cost", record.Failed, u.picture()).Error, "none of the attachments")
	u.expectText("the error", u.types("/nonesuch now", record.Failed).Error, "/nonesuch isn't available")
	u.expectText("the error", u.types("/config permissionMode=acceptEdits", record.Failed).Error, "Not changed")
	u.denies("/ship")
	u.expectText("the request", u.lastRequest().body, skillSteps)
	u.denies("/apart")
	review := u.model.prompt(use(w.command("cat secret.txt")), say("Reviewed."))
	u.expectText("the output", u.unattended(u.sendText(u.thread, "/code-review "+review)).Result, "Reviewed.")
	u.expectText("what the reviewer read", u.lastRequest().texts("tool"), secretText)

	// The mode answers for a skill as it does for any prompt, and still not for the user's hook.
	u.begins(record.CreateThread{Mode: record.ModeFull})
	run := u.sendText(u.thread, "/ship "+u.model.prompt(use(w.command("touch made")), use(w.command("touch hooked")), say("Done.")))
	u.reeve("deny", u.approvalOf("touch hooked").ID)
	u.ended(run, record.Completed)
	u.expectFile("made", true)
	u.unattended(u.sendText(u.thread, "/apart "+u.model.prompt(use(w.command("touch apart")), say("Done."))))
	u.expectFile("apart", true)
}

func TestClaudePlans(t *testing.T) {
	u := newClaudeUser(newWorld(t, claude))
	u.begins(record.CreateThread{Model: "claude-sonnet-4-5"}) // the newest keep no checklist
	create := func(subject string) reply {
		return claudeTool("TaskCreate", object{"subject": subject, "description": "Do it."})
	}
	u.asks(create("Read"), create("Write"), claudeTool("EnterPlanMode", object{}), say("Listed."))
	u.expectPlan("- [ ] Read\n- [ ] Write")

	file := regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`).FindString(u.lastRequest().body)
	const plan = "# The plan\n\nSay \"hello\"."
	run := u.send(u.thread, claudeWrites(file, plan), claudeTool("ExitPlanMode", object{}), say("Planned."))
	request := u.pending(record.RequestTool)
	if request.Plan != plan || len(request.Input) > 0 {
		t.Errorf("the request is %s", toJSON(request))
	}
	u.reeve("approve", request.ID)
	u.ended(run, record.Completed)
	u.expectPlan(plan)

	u.reeve("stop", u.thread)
	u.asks(claudeTool("TaskUpdate", object{"taskId": "2", "status": "in_progress"}), say("Begun."))
	u.expectPlan("- [ ] Read\n- [>] Write")
}

func TestClaudeCountsEachTokenOnce(t *testing.T) {
	w := newWorld(t, claude)
	w.commitNotes()
	u := newClaudeUser(w)
	u.begins(record.CreateThread{Mode: record.ModeFull, Isolation: record.IsolationWorktree})
	child := w.model.prompt(use(w.command("true")), say("Done."))
	first := u.asks(use(spawnInClaude(child, false)), say("Waited."))
	u.expectSpent(first, 4, claudeCallCost)

	calls := u.modelCalls()
	compacted := u.compacts("Keep the quince.")
	u.expectText("the request", u.lastRequest().body, "Keep the quince.")
	u.expectSpent(compacted, u.modelCalls()-calls, claudeCallCost)

	u.reeve("stop", u.thread)
	u.expectSpent(u.asks(say("Resumed.")), 1, claudeCallCost)
	u.types("/clear", record.Completed)
	u.expectSpent(u.asks(say("Cleared.")), 1, claudeCallCost)
	u.thread = w.fork(first, record.Fork{}).ID
	u.expectSpent(u.asks(say("Forked.")), 1, claudeCallCost)
	u.asks(w.subagent(use(w.command("true")), say("Done.")), say("Spawned."))
	u.runsOnceIdle(u.thread, 2)
	u.expectAllSpent(claudeCallCost)

	// The cost is known within a turn.
	u.begins(record.CreateThread{Budget: record.Budget{MaxCost: claudeCallCost / 2}})
	if stopped := u.ended(u.send(u.thread, use(w.command("touch never"))), record.Interrupted); stopped.Cause != record.CauseBudget {
		t.Errorf("the run is %s", toJSON(stopped))
	}
}

func TestClaudeLimitsAndFallback(t *testing.T) {
	w := newWorld(t, claude)
	w.unset("ANTHROPIC_API_KEY")
	w.env = append(w.env, "CLAUDE_CODE_OAUTH_TOKEN=dummy") // only a subscription has limits that reset
	u := newClaudeUser(w)
	u.begins(record.CreateThread{})
	const header = "anthropic-ratelimit-unified-"
	u.resumesAfter(func(until time.Time) reply {
		return reply{refusal: "Slow down.", status: http.StatusTooManyRequests, errorType: "rate_limit_error", headers: map[string]string{
			header + "status": "rejected", header + "representative-claim": "five_hour", header + "reset": fmt.Sprint(until.Unix()),
		}}
	})
	u.asks(reply{text: "Nearer.", headers: map[string]string{
		header + "status": "allowed", header + "5h-utilization": "0.42", header + "5h-reset": fmt.Sprint(time.Now().Add(time.Hour).Unix()),
	}})
	if limit := u.current().RateLimit; limit.UsedPercent != 42 || limit.Reached {
		t.Errorf("the limit is %+v", limit)
	}

	run := u.types(u.model.prompt(reply{refusal: "model: gone", status: http.StatusNotFound, errorType: "not_found_error"}), record.Failed)
	if run.FallbackModel != u.lastRequest().model {
		t.Errorf("the last model was %s, and the run is %s", u.lastRequest().model, toJSON(run))
	}
}
