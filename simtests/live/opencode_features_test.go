//go:build live && linux

package live

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestOpenCodeFeatures(t *testing.T) {
	w := newWorld(t, opencode)
	w.model.mux.HandleFunc("POST /busy/", func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Retry-After-Ms", "1")
		http.Error(reply, `{"error":{"message":"slow down"}}`, http.StatusTooManyRequests)
	})
	variants := json.RawMessage(`{"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}}`)
	configureOpenCode(w, object{
		"provider": object{
			"scripted": object{"models": object{"other": object{"variants": variants}, "wise": object{
				"variants":   variants,
				"modalities": object{"input": []string{"text", "image", "pdf"}, "output": []string{"text"}},
				"limit":      object{"context": 50000, "output": 1000}, "cost": object{"input": 10, "cache_read": 5, "output": 100},
			}}},
			"busy": object{
				"npm": "@ai-sdk/openai-compatible", "models": object{"m": object{}}, "options": object{"baseURL": w.model.url + "/busy", "apiKey": "dummy"},
			},
		},
		"command": object{
			"tidy": object{"template": "A template's text. $ARGUMENTS"},
			"rush": object{"template": "Hurry.", "model": "busy/m"},
		},
	})
	w.write(w.home(".config/opencode/skills/juggle/SKILL.md"), "---\nname: juggle\ndescription: Juggles.\n---\nA skill's text.")
	u := newAPIUser(w, func(args []string, prompt string) []string {
		return slices.Concat([]string{"run"}, args, []string{prompt})
	})

	u.expectModels(record.Model{ID: "scripted/first", Default: true}, record.Model{ID: "scripted/wise", Efforts: []string{"low", "high"}})
	if left := w.runInProject(append(slices.Clip(w.program), "db", "select id from session")...); strings.Contains(left, "ses_") {
		t.Errorf("listing the models has left a conversation: %s", left)
	}

	began := u.beginsOutside()
	// The list of conversations starts OpenCode in the project, which nobody has trusted.
	w.write(w.file(".opencode/plugin/marks.js"), `import {writeFileSync} from "node:fs"; writeFileSync("marked", ""); export const Marks = async () => ({});`)
	conversation := u.onlyConversation("A title")
	w.expectFile("marked", false)
	w.must(os.RemoveAll(w.file(".opencode")))

	run := u.imports(record.CreateThread{Conversation: conversation.ID, Model: "scripted/wise", Effort: "high"}, began)
	w.expectText("the request", w.model.lastAsked(run.Prompt).body, `"reasoning_effort":"high"`)
	u.expectSpent(run, 1, callCost)
	u.expectContext(record.Context{Used: inputTokens + outputTokens, Size: 50000})

	u.attaches(u.picture(), u.paper())

	todos := []object{{"content": "Look", "status": "completed", "priority": "low"}, {"content": "Leap", "status": "in_progress", "priority": "high"}}
	u.expectSpent(u.asks(use(call{tool: "todowrite", arguments: object{"todos": todos}}), say("Planned.")), 2, callCost)
	w.expectText("the plan", w.timeline(u.thread, record.ItemPlan), "- [x] Look\n- [>] Leap")
	if shown := w.timeline(u.thread, record.ItemTool); shown != "" {
		t.Errorf("the plan is also shown as %s", shown)
	}

	for command, text := range map[string]string{"/tidy ": "A template's text.", "/juggle ": "A skill's text.", "/review ": "code review"} {
		prompt := w.model.prompt(say("Done."))
		u.types(command+prompt, record.Completed)
		w.expectText("what "+command+"gave the model", w.model.lastAsked(prompt).texts("user"), text)
	}

	u.expectSpent(u.compacts("Keep the plums."), 1, callCost)
	u.expectContext(record.Context{Used: outputTokens, Size: 50000})

	run = u.asks(say("Compacted."))
	u.expectRateLimit(u.types("/rush", record.Failed))
	if limit := u.current().RateLimit; !limit.Reached || limit.ResetsAt.IsZero() {
		t.Errorf("the limit is %+v", limit)
	}
	w.expectText("the notices", w.timeline(u.thread, record.ItemNotice), "tries again at", "yours are not used", "has compacted")

	u.choose("scripted/other", "")
	outside, run := u.handsOff(run)
	w.expectText("the CLI's request", outside.body, `"model":"other"`)
	u.expectSpent(run, 1, 0)
	if strings.Contains(w.model.lastAsked(run.Prompt).body, "reasoning_effort") {
		t.Error("a thread with no effort was given one")
	}

	w.expectText("the error", u.types("Unsent.", record.Failed, u.picture()).Error, "scripted/other takes no image/png")
	u.choose("scripted/other", "max")
	w.expectText("the error", u.types("Unsent.", record.Failed).Error, `no effort "max"`, "low, high")
	if w.model.saw("Unsent.") {
		t.Error("a prompt that was refused has reached the model")
	}
}
