//go:build live && linux

package live

import (
	"context"
	"encoding/base64"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file has the steps that the stories of Claude Code and Codex share.

const skillSteps = "The skill's own steps."

func skillFile(frontMatter string) string {
	return "---\nname: ship\ndescription: Ships it.\n" + frontMatter + "---\n" + skillSteps + "\n"
}

// begins makes the thread that later steps use.
func (u *apiUser) begins(create record.CreateThread) {
	u.t.Helper()
	create.Cwd = u.project
	thread, err := u.api.CreateThread(u.t.Context(), create)
	u.must(err)
	u.thread = thread.ID
}

// attachesLiterally is for a conversation in which the skill ship has not been used.
func (u *apiUser) attachesLiterally(media ...record.File) {
	u.t.Helper()
	const text = "/ship $ship " + attachedText
	run := u.types(u.model.prompt(say("Seen.")), record.Completed, append(media, namedFile("notes.txt", []byte(text)))...)
	asked := u.model.lastAsked(run.Prompt)
	u.expectText("the prompt", asked.texts("user"), text)
	for _, file := range media {
		u.expectText("the request with "+file.Name, asked.body, base64.StdEncoding.EncodeToString(file.Data))
	}
	expectNoText(u.world, "the request", asked.body, secretText)
	expectNoText(u.world, "the request", asked.body, skillSteps)
	u.expectFile("ran", false)
}

// denies sends a command for which the model would make a file, and expects to be asked first.
func (u *apiUser) denies(command string) {
	u.t.Helper()
	run := u.sendText(u.thread, command+" "+u.model.prompt(use(u.command("touch unasked")), say("Refused.")))
	u.reeve("deny", u.approvalOf("touch unasked").ID)
	u.ended(run, record.Completed)
	u.expectFile("unasked", false)
}

func (u *apiUser) lastRequest() asking {
	u.model.mutex.Lock()
	defer u.model.mutex.Unlock()
	return u.model.asked[len(u.model.asked)-1]
}

func (u *apiUser) modelCalls() int64 {
	u.model.mutex.Lock()
	defer u.model.mutex.Unlock()
	return int64(len(u.model.asked))
}

func (u *apiUser) expectPlan(want string) {
	u.t.Helper()
	items := list[record.Item](u.world, "threads/"+u.thread+"/items")
	if !slices.ContainsFunc(items, func(i record.Item) bool { return i.Kind == record.ItemPlan && i.Text == want }) {
		u.t.Errorf("no plan is %q:\n%s", want, u.timeline(u.thread, record.ItemPlan))
	}
}

// expectAllSpent holds the threads together to what the model has served.
func (u *apiUser) expectAllSpent(costOfEach float64) {
	u.t.Helper()
	all := record.Run{Prompt: "all of them"}
	u.await("every call to be counted", killLimit, func() bool {
		all.Usage = get[record.UsageReport](u.world, "usage").Total
		return all.Usage.OutputTokens >= u.modelCalls()*outputTokens
	})
	u.expectSpent(all, u.modelCalls(), costOfEach)
}

// resumesAfter has the model refuse a prompt until a time, and Reeve go on with it then.
func (u *apiUser) resumesAfter(refusal func(until time.Time) reply) {
	u.t.Helper()
	until := time.Now().Truncate(time.Second).Add(2 * time.Second)
	failed := u.types(u.model.prompt(refusal(until)), record.Failed)
	u.expectRateLimit(failed)
	if limit := u.current().RateLimit; !limit.Reached || !limit.ResetsAt.Equal(until) {
		u.t.Errorf("the limit is %+v, want one until %s", limit, until)
	}

	u.model.rescript(failed.Prompt, say("Went on."))
	count := len(list[record.Run](u.world, "threads/"+u.thread+"/runs"))
	_, err := u.api.UpdateThread(u.t.Context(), u.thread, record.UpdateThread{AutoResume: new(true)})
	u.must(err)
	retry := u.runsOnceIdle(u.thread, count+1)[count]
	if retry.Origin != record.OriginRetry || retry.Result != "Went on." {
		u.t.Errorf("the next run is %s", toJSON(retry))
	}
	u.expectText("what the model was sent", u.lastRequest().texts("user"), failed.Prompt, "Go on")
}

// handsOffToTerminal runs the handoff's very command, with a first prompt, and returns what the model was sent from there.
func (u *apiUser) handsOffToTerminal() asking {
	u.t.Helper()
	before := u.asks(say("Before the handoff."))
	handoff, err := u.api.HandOff(u.t.Context(), u.thread)
	u.must(err)
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	present := make(chan error, 1)
	go func() { present <- u.api.BePresent(ctx, u.thread) }()

	outside := u.model.prompt(say("Quince"))
	u.runOnTerminal(append(handoff.Command, outside), "Quince")
	asked := u.model.lastAsked(outside)
	u.expectText("the conversation in the terminal", asked.body, before.Prompt)

	_, err = u.api.TakeBack(ctx, u.thread)
	u.must(err)
	u.must(<-present)
	after := u.asks(say("After the handoff."))
	u.expectText("the conversation, once it is back", u.model.lastAsked(after.Prompt).body, before.Prompt, outside, "Quince")
	u.expectText("the result", after.Result, "After the handoff.")
	if after.Usage.InputTokens != inputTokens {
		u.t.Errorf("the run after the handoff has spent %+v", after.Usage)
	}
	return asked
}
