//go:build live && linux

package live

import (
	"net/http"
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// piModels has a plain model, and these others.
func piModels(w *world, others ...object) {
	w.write(piFile(w, "models.json"), toJSON(object{"providers": object{"scripted": object{
		"baseUrl": w.model.url + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": append(others, object{"id": "first"}),
	}}}))
}

func TestPiFeatures(t *testing.T) {
	w := newWorld(t, pi)
	piModels(w, object{
		"id": "wise", "reasoning": true, "thinkingLevelMap": object{"minimal": nil, "max": "max"}, "input": []string{"text", "image"},
		"contextWindow": 50000, "cost": object{"input": 10, "cacheRead": 5, "cacheWrite": 0, "output": 100},
	})
	piSettings(w, object{"compaction": object{"keepRecentTokens": 1}, "retry": object{"enabled": false}})
	w.write(piFile(w, "prompts/review.md"), "A template's text. $@")
	w.write(piFile(w, "skills/juggle/SKILL.md"), "---\nname: juggle\ndescription: Juggles.\n---\nA skill's text.")
	u := newAPIUser(w, func(args []string, prompt string) []string { return append(args, "--print", prompt) })

	u.expectModels(record.Model{ID: "scripted/first", Default: true}, record.Model{ID: "scripted/wise", Efforts: []string{"off", "low", "medium", "high", "max"}})
	if left, _ := os.ReadDir(piFile(w, "sessions")); len(left) > 0 {
		t.Errorf("listing the models has left %v", left)
	}

	began := u.beginsOutside()
	run := u.imports(record.CreateThread{Conversation: u.onlyConversation(began).ID, Model: "scripted/wise", Effort: "high"}, began)
	w.expectText("the request", w.model.lastAsked(run.Prompt).body, `"reasoning_effort":"high"`)
	u.expectSpent(run, 1, callCost)
	u.expectContext(record.Context{Used: inputTokens + outputTokens, Size: 50000})

	u.attaches(u.picture())

	for command, text := range map[string]string{"/review ": "A template's text.", "/skill:juggle ": "A skill's text."} {
		prompt := w.model.prompt(say("Done."))
		u.types(command+prompt, record.Completed)
		w.expectText("what "+command+"gave the model", w.model.lastAsked(prompt).texts("user"), text)
	}

	if run := u.compacts("Keep the plums."); run.Usage.CostUSD == 0 || !w.model.saw("Keep the plums.") {
		t.Errorf("it was not compacted as told, or that had no cost: %s", toJSON(run))
	}

	run = u.asks(say("Compacted."))
	u.expectRateLimit(u.types(w.model.prompt(reply{refusal: "slow down", status: http.StatusTooManyRequests}), record.Failed))

	outside, run := u.handsOff(run)
	w.expectText("the CLI's request", outside.body, `"model":"wise"`, `"reasoning_effort":"high"`)
	u.expectSpent(run, 1, callCost)

	damaged := u.picture()
	damaged.Data = damaged.Data[:20]
	w.expectText("the error", u.types(w.model.prompt(say("Unseen.")), record.Failed, damaged).Error, "could not give the model every image")

	u.choose("scripted/wise", "xhigh") // which Pi would turn into another
	w.expectText("the error", u.types("Unsent.", record.Failed).Error, `no effort "xhigh"`, "off, low, medium, high, max")

	piModels(w)
	u.choose("", "")
	if run := u.asks(say("Plainly.")); run.FallbackModel != "scripted/first" {
		t.Errorf("the loss of the conversation's model goes unsaid: %s", toJSON(run))
	}
	w.expectText("the error", u.types("Unsent.", record.Failed, u.picture()).Error, "scripted/first takes no images")
}
