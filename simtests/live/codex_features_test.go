//go:build live && linux

package live

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func newCodexUser(w *world) *apiUser {
	w.write(w.file(".agents/skills/ship/SKILL.md"), skillFile(""))
	return newAPIUser(w, func(_ []string, prompt string) []string { return []string{"exec", prompt} })
}

func TestCodexFromItsTerminalAndBack(t *testing.T) {
	w := newWorld(t, codex)
	addCodexSetting(w, fmt.Sprintf(`projects.%q.trust_level = "trusted"`, w.project))
	addCodexSetting(w, `notice.model_migrations = { "gpt-5.5" = "gpt-6-sol" }`) // or it first offers that
	u := newCodexUser(w)
	u.expectModels(
		record.Model{ID: "gpt-5.5", Default: true, Efforts: []string{"low", "medium", "high", "xhigh"}},
		record.Model{ID: "gpt-6-luna", Efforts: []string{"low", "medium", "high", "xhigh", "max"}})

	began := u.beginsOutside()
	u.expectSpent(u.imports(record.CreateThread{Conversation: u.onlyConversation(began).ID, Effort: "xhigh"}, began), 1, 0)
	u.expectText("the request", u.lastRequest().body, `"effort":"xhigh"`)
	u.expectContext(record.Context{Used: inputTokens + outputTokens, Size: 258_400})
	u.expectText("the terminal's request", u.handsOffToTerminal().body, `"effort":"xhigh"`)

	u.choose("", "max")
	u.expectText("the error", u.types("Unreachable.", record.Failed).Error, "no effort max for gpt-5.5")
	u.choose("", "")
	u.asks(say("By default."))
	u.expectText("the request", u.lastRequest().body, `"effort":"medium"`)
}

func TestCodexAttachmentsCommandsAndPlans(t *testing.T) {
	w := newWorld(t, codex)
	w.addBubblewrap()
	addCodexSetting(w, "tools.update_plan.enabled = true")
	u := newCodexUser(w)
	for _, mode := range []record.Mode{record.ModeReadOnly, record.ModeAuto, record.ModeAsk} {
		u.begins(record.CreateThread{Mode: mode, Effort: "low"})
		u.attachesLiterally(u.picture())
	}

	u.expectText("the output", u.types("/skills", record.Completed).Result, "- /ship: Ships it.")
	u.expectText("the output", u.types("/mcp", record.Completed).Result, "- reeve: 10 tools")
	u.denies("/ship")
	u.expectText("the request", u.lastRequest().body, skillSteps)
	u.denies("/review")
	u.expectText("the request", u.lastRequest().body, "# Review Agent")

	u.types("/plan "+u.model.prompt(say("<proposed_plan>\n# The plan\nSay hello.\n</proposed_plan>")), record.Completed)
	u.expectText("the request", u.lastRequest().body, "# Plan Mode", `"effort":"low"`)
	u.expectPlan("# The plan\nSay hello.")
	u.expectText("the error", u.types("/nonesuch now", record.Failed).Error, "no command or skill /nonesuch")
	// That failure has replaced the process. Codex refuses this tool in plan mode.
	steps := []object{{"step": "Read", "status": "completed"}, {"step": "Write", "status": "in_progress"}}
	u.asks(use(call{tool: "update_plan", arguments: object{"explanation": "Halfway.", "plan": steps}}), say("Begun."))
	u.expectPlan("Halfway.\n\n- [x] Read\n- [>] Write")
}

func TestCodexCountsEachTokenOnce(t *testing.T) {
	w := newWorld(t, codex)
	u := newCodexUser(w)
	u.begins(record.CreateThread{Mode: record.ModeFull})
	for round := range 2 { // a process that has resumed is told of each call in another way
		u.asks(w.subagent(use(w.command("true")), say("Done.")), say("Spawned."))
		u.runsOnceIdle(u.thread, 2*round+1)
		u.expectSpent(u.compacts("Keep the quince."), 1, 0)
		u.expectAllSpent(0)
		u.reeve("stop", u.thread)
	}
	u.expectText("the notices", u.timeline(u.thread, record.ItemNotice), "yours are not used")
	if listed, err := u.api.Conversations(t.Context(), u.name, u.project); err != nil || len(listed.Items) != 1 {
		t.Errorf("with two subagents, the conversations are %s: %v", toJSON(listed), err)
	}
}

func TestCodexLimitsAndFallback(t *testing.T) {
	u := newCodexUser(newWorld(t, codex))
	u.begins(record.CreateThread{})
	used := func(percent string, until time.Time) map[string]string {
		return map[string]string{"x-codex-primary-used-percent": percent, "x-codex-primary-reset-at": fmt.Sprint(until.Unix())}
	}
	u.resumesAfter(func(until time.Time) reply {
		return reply{refusal: "Slow down.", status: http.StatusTooManyRequests, errorType: "usage_limit_reached", headers: used("100", until)}
	})
	headers := used("42", time.Now().Add(time.Hour))
	headers["openai-model"] = "gpt-other"
	run := u.asks(reply{text: "Nearer.", headers: headers})
	if limit := u.current().RateLimit; limit.UsedPercent != 42 || limit.Reached || run.FallbackModel != "gpt-other" {
		t.Errorf("the limit is %+v, after %s", limit, toJSON(run))
	}
}
