//go:build live && linux

package live

import (
	"net/http"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestGeminiFeatures(t *testing.T) {
	w := newWorld(t, gemini)
	w.write(geminiFile(w, "commands/tidy.toml"), `prompt = "A template's text."`)
	u := newAPIUser(w, func(args []string, prompt string) []string { return append(args, "--prompt", prompt) })

	u.expectModels(record.Model{ID: "auto"}, record.Model{ID: "gemini-2.5-pro"})
	began := u.beginsOutside()
	run := u.imports(record.CreateThread{Conversation: u.onlyConversation(began).ID, Model: "gemini-2.5-pro", Mode: record.ModeEdits}, began)
	u.expectSpent(run, 1, 0)
	u.expectContext(record.Context{Used: inputTokens + outputTokens, Size: 1 << 20})
	if run.FallbackModel != "" {
		t.Errorf("it is said to have fallen back to %s", run.FallbackModel)
	}

	u.attaches(u.picture(), u.paper())

	todos := []object{{"description": "Look", "status": "completed"}, {"description": "Leap", "status": "in_progress"}}
	run = w.send(u.thread, use(call{tool: "write_todos", arguments: object{"todos": todos}}), say("Planned."))
	w.reeve("approve", w.pending(record.RequestTool).ID)
	u.expectSpent(w.ended(run, record.Completed), 2, 0)
	w.expectText("the plan", w.timeline(u.thread, record.ItemPlan), "- [x] Look\n- [>] Leap")

	report := object{"SummaryOfFindings": "Little.", "ExplorationTrace": []string{}, "RelevantLocations": []object{}}
	objective := w.model.prompt(use(call{tool: "complete_task", arguments: object{"report": report}}))
	u.expectSpent(u.asks(use(call{tool: "invoke_agent", arguments: object{"agent_name": "codebase_investigator", "prompt": objective}}), say("Found.")), 3, 0)

	u.expectSpent(u.types("/about", record.Completed), 0, 0)
	w.expectText("the replies", w.timeline(u.thread, record.ItemMessage), w.pinnedVersion())
	u.types("/tidy "+w.model.prompt(say("What?")), record.Completed)
	w.expectText("the notices", w.timeline(u.thread, record.ItemNotice), "no /tidy outside its own terminal")

	u.expectRateLimit(u.types(w.model.prompt(reply{refusal: "Quota exceeded, limit: 0", status: http.StatusTooManyRequests}), record.Failed))

	outside, _ := u.handsOff(run)
	if outside.model != "gemini-2.5-pro" {
		t.Errorf("the CLI has used %s", outside.model)
	}
	geminiPlans(u)
	geminiFallsBack(u)

	if listed := u.onlyConversation(began); listed.Thread != u.thread { // though each start has left a file
		t.Errorf("the conversation is %s", toJSON(listed))
	}
}

func geminiPlans(u *apiUser) {
	const plan = "# The plan\n\nLook, and then leap.\n"
	run := u.send(u.thread,
		use(call{tool: "enter_plan_mode", arguments: object{}}),
		use(call{tool: "write_file", arguments: object{"file_path": "plan.md", "content": plan}}),
		use(call{tool: "exit_plan_mode", arguments: object{"plan_filename": "plan.md"}}),
		use(u.command("touch planned")), say("Carried out."))
	u.reeve("approve", u.pending(record.RequestTool).ID)
	request := u.pending(record.RequestTool)
	if request.Plan != plan {
		u.t.Errorf("the request lacks the plan: %s", toJSON(request))
	}
	u.reeve("approve", request.ID)
	u.reeve("approve", u.pending(record.RequestCommand).ID) // Gemini still asks
	u.ended(run, record.Completed)
}

// geminiFallsBack uses the one model that Gemini leaves without asking.
func geminiFallsBack(u *apiUser) {
	const lite = "gemini-3.5-flash-lite"
	u.model.mux.HandleFunc("POST /v1beta/models/"+lite+":streamGenerateContent", func(reply http.ResponseWriter, _ *http.Request) {
		http.Error(reply, `{"error":{"code":429,"message":"Quota exceeded, limit: 0"}}`, http.StatusTooManyRequests)
	})
	u.choose(lite, "")
	run := u.asks(use(u.command("echo hello")), say("Fell back."))
	if used := u.model.lastAsked(run.Prompt).model; used == lite || run.FallbackModel != used {
		u.t.Errorf("%s has answered, and the run is %s", used, toJSON(run))
	}
}
