//go:build live && linux

package live

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// steer sends a new prompt into the thread's running turn, and returns it.
func (w *world) steer(thread string) (prompt string) {
	prompt = w.model.prompt(say("Steered."))
	api[record.Run](w, http.MethodPost, "threads/"+thread+"/runs", record.Send{Prompt: prompt, Steer: true})
	return prompt
}

func TestSteerReachesTheModelOnce(t *testing.T) {
	t.Parallel()
	for _, a := range agents {
		if a.steers {
			t.Run(a.name, func(t *testing.T) { steerAtEveryMoment(newWorld(t, a)) })
		}
	}
}

func steerAtEveryMoment(w *world) {
	thread := w.open(record.ModeAsk)
	run := w.send(thread, use(w.command("touch made")), say("Not steered."))
	request := w.approvalOf("touch made")
	times := map[string]int{w.steer(thread): 1}
	w.reeve("approve", request.ID)
	run = w.ended(run, record.Completed)
	if run.Result != "Steered." || len(w.runsOnceIdle(thread, 1)) != 1 {
		w.t.Errorf("the steer did not join the run alone: %s", toJSON(run))
	}

	// Left to themselves, Claude and Pi would keep what a stopped run had queued.
	run = w.send(thread, use(w.command("touch never")), say("Unreachable."))
	w.approvalOf("touch never")
	times[w.steer(thread)] = 0
	w.reeve("stop", run.ID)

	for range 15 { // these land on either side of their turn's end
		run = w.send(thread, say("Done."))
		w.await("the model's reply", patience, func() bool { return w.model.saw(run.Prompt) })
		times[w.steer(thread)] = 1
		w.runsOnceIdle(thread, 1)
	}
	conversation := w.model.lastAsked(w.ended(w.send(thread, say("The end.")), record.Completed).Prompt).texts("user")
	for prompt, want := range times {
		if got := strings.Count(conversation, prompt); got != want || w.model.saw(prompt) != (want > 0) {
			w.t.Errorf("the conversation has %q %d times, want %d", prompt, got, want)
		}
	}
}
