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
		// TestConfinement has auto.
		for _, mode := range []record.Mode{record.ModeReadOnly, record.ModeAsk, record.ModeEdits, record.ModeFull} {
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

func TestModelErrorHoldsTheQueue(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		const refusal = "the scripted model is on strike"
		thread := w.open(record.ModeAsk)
		failed := w.send(thread, use(w.command("touch first")), reply{refusal: refusal})
		held := w.send(thread, say("Back at work."))
		w.reeve("approve", w.pending(record.RequestCommand).ID)
		o := w.start("wait", thread)()
		if o.status != 1 || w.model.saw(held.Prompt) {
			t.Errorf("reeve wait: %+v", o)
		}
		w.expectText("the output of reeve wait", o.stderr, refusal, "1 prompt is held")

		w.reeve("resume", thread)
		if w.ended(held, record.Completed).Session == w.ended(failed, record.Failed).Session {
			t.Error("the process that failed was used again")
		}
		w.expectText("what the model was sent", w.model.lastAsked(held.Prompt).texts("user"), failed.Prompt)
	})
}

func TestAStoppedRunKeepsItsUsageAndAGrantEndsWithItsMode(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		const line = "echo x >> tally; touch tally"
		again := use(w.command(line))
		thread := w.open(record.ModeAsk)
		run := w.send(thread, again, again, use(w.command("touch gate")), again, say("Done."))
		w.reeve("approve", "--session", w.approvalOf(line).ID)
		gate := w.approvalOf("touch gate")
		w.reeve("set", thread, "--mode", "read-only")
		w.reeve("approve", gate.ID)
		w.ended(run, record.Completed)
		if got := w.read(w.file("tally")); got != "x\nx\n" {
			t.Errorf("it should have run twice before the mode narrowed, and not after: %q", got)
		}

		w.reeve("set", thread, "--mode", "ask")
		run = w.send(thread, use(w.command("touch one")), use(w.command("touch never")), say("Unreachable."))
		w.reeve("approve", w.approvalOf("touch one").ID)
		w.approvalOf("touch never")
		w.reeve("stop", run.ID)
		w.runsOnceIdle(thread, 2)
		run = w.ended(run, record.Interrupted)
		if run.Usage.InputTokens < inputTokens {
			t.Errorf("the stopped run used %+v", run.Usage)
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
			tokens := record.Usage{InputTokens: calls * inputTokens, CachedInputTokens: calls * cachedTokens, OutputTokens: calls * outputTokens}
			return tokens.Plus(record.Usage{CostUSD: float64(calls) * w.costOfCall})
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
func TestLostConversationFailsItsRun(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		const lost = "11111111-2222-4333-8444-555555555555"
		prompt := w.model.prompt(say("From the top."))
		o := w.start("run", "--provider", w.name, "--resume", lost, prompt)()
		if o.status != 1 || w.model.saw(prompt) {
			t.Errorf("reeve run: %+v", o)
		}
		w.expectText("its output", o.stderr, "could not resume conversation "+lost, "--fresh")
		w.awaitNoProcess()
		w.serve()
		thread := list[record.Thread](w, "threads")[0]
		if thread.Conversation != lost {
			t.Errorf("the conversation is %q", thread.Conversation)
		}
		w.reeve("set", thread.ID, "--fresh")
		if got := w.reeve("send", thread.ID, prompt); got != "From the top." {
			t.Errorf("the result is %q", got)
		}
	})
}

func TestReadOnlyReviewsAndACutReplyFails(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		w.write(w.file("notes.txt"), "the secret word is quince\n")
		w.serve()
		prompt := w.model.prompt(use(w.reading(w.file("notes.txt"))), use(w.command("touch never")), say("Reviewed."))
		if got := w.reeve("run", "--provider", w.name, "--mode", "read-only", prompt); got != "Reviewed." {
			t.Errorf("the result is %q", got)
		}
		w.expectText("the tools' results", w.model.lastAsked(prompt).texts("tool"), "quince")
		w.expectFile("never", false)

		// Some ask the model to go on, and are then cut off again.
		w.ended(w.send(list[record.Thread](w, "threads")[0].ID, reply{text: "Half of a", cutOff: true}), record.Failed)
	})
}

// reading is how each agent would look at a file.
func (w *world) reading(path string) call {
	switch w.name {
	case "claude":
		return call{tool: "Read", arguments: object{"file_path": path}}
	case "pi":
		return call{tool: "read", arguments: object{"path": path}}
	case "opencode":
		return call{tool: "read", arguments: object{"filePath": path}}
	case "gemini":
		return call{tool: "read_file", arguments: object{"file_path": path}}
	}
	return w.command("cat " + path)
}
