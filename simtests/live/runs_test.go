//go:build live && linux

package live

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestApproveDenyAndResume(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		w.serve()
		first := w.model.prompt(
			use(w.command("touch approved; echo made-$((6*7))")), use(w.command("touch denied")), say("One of two."))
		wait := w.start("run", "--provider", w.name, first)

		request := w.pending(record.RequestCommand)
		w.expectText("the command", request.Command, "touch approved")
		w.expectFile("approved", false)
		w.reeve("approve", request.ID)
		request = w.pending(record.RequestCommand)
		w.expectText("the command", request.Command, "touch denied")
		w.reeve("deny", request.ID)

		if o := wait(); o.status != 0 || o.stdout != "One of two." {
			t.Fatalf("reeve run: %+v", o)
		}
		w.expectFile("approved", true)
		w.expectFile("denied", false)
		w.expectText("the tools' output", w.timeline(request.Thread, record.ItemTool), "made-42")

		before := get[record.Thread](w, "threads/"+request.Thread).Conversation
		w.endDaemon(syscall.SIGTERM)
		w.serve()
		second := w.model.prompt(use(w.command("touch resumed; true")), say("Still here."))
		wait = w.start("send", request.Thread, second)
		w.reeve("approve", w.pending(record.RequestCommand).ID)
		if o := wait(); o.status != 0 || o.stdout != "Still here." {
			t.Fatalf("reeve send: %+v", o)
		}
		w.expectFile("resumed", true)
		w.expectText("what the model was sent", w.model.lastAsked(second).texts("user"), first)
		if after := get[record.Thread](w, "threads/"+request.Thread).Conversation; after != before || after == "" {
			t.Errorf("the conversation was %q and is %q", before, after)
		}
		if messages := w.timeline(request.Thread, record.ItemMessage); messages != "One of two.\nStill here." {
			t.Errorf("the timeline's messages are %q", messages)
		}
	})
}

func TestEditIsAskedWithItsDiff(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		const before, after = "\tone\n\ttwo\n\tthree\n", "\tone\n\tdeux\n\tthree\n"
		notes := w.file("notes.txt")
		w.write(notes, before)
		run := w.send(w.open(record.ModeAsk), use(w.edit(notes, "\ttwo", "\tdeux")), say("Edited."))

		request := w.pending(record.RequestFileChange)
		w.expectText("the diff", strings.ReplaceAll(request.Diff, "\t", ""), "+++ "+notes, "@@ -1,3 +1,3 @@\n one\n-two\n+deux\n three\n")
		if got := w.read(notes); got != before {
			t.Errorf("before the answer, the file holds %q", got)
		}
		w.reeve("approve", request.ID)
		w.ended(run, record.Completed)
		if got := w.read(notes); got != after {
			t.Errorf("after the answer, the file holds %q", got)
		}
	})
}

func TestModes(t *testing.T) {
	type answer struct {
		decision record.Decision
		by       record.Answerer
	}
	denied, allowed, asked := answer{record.Deny, record.ByMode}, answer{record.Allow, record.ByMode}, answer{record.Deny, record.ByUser}
	want := map[record.Mode][]answer{ // for an edit, and then a command
		record.ModeReadOnly: {denied, denied},
		record.ModeAsk:      {asked, asked},
		record.ModeEdits:    {allowed, asked},
		record.ModeFull:     {allowed, allowed},
	}
	kinds := []record.RequestKind{record.RequestFileChange, record.RequestCommand}
	forEachAgent(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeReadOnly)
		for _, mode := range record.Modes() {
			w.reeve("set", thread, "--mode", string(mode))
			notes := w.file(string(mode) + ".txt")
			w.write(notes, "old\n")
			run := w.send(thread, use(w.edit(notes, "old", "new")), use(w.command("touch "+string(mode))), say("Tried both."))
			for i, kind := range kinds {
				if want[mode][i] == asked {
					w.reeve("deny", w.pending(kind).ID)
				}
			}
			w.ended(run, record.Completed)

			var got []answer
			for _, request := range list[record.Request](w, "requests?thread="+thread) {
				if request.Owner == run.ID {
					got = append(got, answer{request.Decision, request.AnsweredBy})
				}
			}
			if !slices.Equal(got, want[mode]) {
				t.Errorf("%s: the answers are %v, want %v", mode, got, want[mode])
			}
			if edited := w.read(notes) == "new\n"; edited != (want[mode][0] == allowed) {
				t.Errorf("%s: the file was edited: %v", mode, edited)
			}
			w.expectFile(string(mode), want[mode][1] == allowed)
		}
	})
}

func TestModelErrorFailsOnlyItsRun(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		w.serve()
		const refusal = "the scripted model is on strike"
		o := w.start("run", "--provider", w.name, w.model.prompt(reply{refusal: refusal}))()
		if o.status != 1 {
			t.Errorf("reeve run: %+v", o)
		}
		w.expectText("the output of reeve run", o.stderr, refusal)
		thread := list[record.Thread](w, "threads")[0].ID
		failed := w.ended(list[record.Run](w, "threads/"+thread+"/runs")[0], record.Failed)
		w.expectText("the run's error", failed.Error, refusal)

		if next := w.ended(w.send(thread, say("Back at work.")), record.Completed); next.Session != failed.Session {
			t.Error("the error cost the session")
		}
	})
}

func TestModelReasoningAndUsage(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeFull)
		w.reeve("set", thread, "--model", w.otherModel)
		usage := func(calls int64) record.Usage {
			if !w.countsEveryCall {
				calls = 1
			}
			return record.Usage{InputTokens: calls * inputTokens, CachedInputTokens: calls * cachedTokens, OutputTokens: calls * outputTokens}
		}

		run := w.ended(w.send(thread, use(w.command("touch made")), say("Two calls.")), record.Completed)
		if run.Usage != usage(2) {
			t.Errorf("the first run used %+v, want %+v", run.Usage, usage(2))
		}
		run = w.ended(w.send(thread, reply{thought: "Let me think.", text: "One call."}), record.Completed)
		if run.Usage != usage(1) || run.Result != "One call." {
			t.Errorf("the second run gave %q and used %+v, want %+v", run.Result, run.Usage, usage(1))
		}
		w.expectText("the reasoning", w.timeline(thread, record.ItemReasoning), "Let me think.")
		if got, want := w.model.lastAsked(run.Prompt).model, w.otherModel[strings.LastIndex(w.otherModel, "/")+1:]; got != want {
			t.Errorf("the model was %q, want %q", got, want)
		}
	})
}

// With no daemon running, this also covers the one that `reeve run` serves by itself.
func TestLostConversationBeginsAnother(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		const lost = "ses_00000000000000000000000000"
		if got := w.reeve("run", "--provider", w.name, "--resume", lost, w.model.prompt(say("From the top."))); got != "From the top." {
			t.Errorf("the result is %q", got)
		}
		w.awaitNoProcess()
		w.serve()
		thread := list[record.Thread](w, "threads")[0]
		if thread.Conversation == lost || thread.Conversation == "" {
			t.Errorf("the conversation is %q", thread.Conversation)
		}
		w.expectText("the notices", w.timeline(thread.ID, record.ItemNotice), "could not resume conversation "+lost)
	})
}
