//go:build live && linux

package live

import (
	"flag"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

var recording = flag.Bool("record", false, "rewrite the recordings that the codecs' conformance suite replays")

const (
	recordings = "../../runtime/internal/providers/testdata"
	tapSuffix  = ".tap"
	// tapFlag makes the daemon write each session's transcript into its data directory.
	tapFlag = "-ldflags=-X github.com/reeve-runtime/reeve/runtime/internal/providers.tapSuffix=" + tapSuffix
)

// scenario is acted out on a new thread, and returns a run of the session to record.
// What each must come to is in the conformance suite, under the same name.
type scenario struct {
	name string
	can  func(agent) bool // nil if all can
	act  func(w *world) record.Run
}

func spawns(a agent) bool { return a.spawn != nil }

var scenarios = []scenario{
	{name: "reply", act: func(w *world) record.Run {
		return w.ended(w.send(w.open(record.ModeAsk), reply{thought: "Let me think.", text: "Hello."}), record.Completed)
	}},
	{name: "allow-and-deny", act: func(w *world) record.Run {
		run := w.send(w.open(record.ModeAsk), use(w.command("touch allowed; echo made-$((6*7))")), use(w.command("touch denied")), say("One of two."))
		w.reeve("approve", w.approvalOf("touch allowed").ID)
		w.reeve("deny", w.approvalOf("touch denied").ID)
		w.ended(run, record.Completed)
		w.expectFile("allowed", true)
		w.expectFile("denied", false)
		return run
	}},
	{name: "edit", act: func(w *world) record.Run {
		w.write(w.file("notes.txt"), "old\n")
		run := w.ended(w.send(w.open(record.ModeEdits), use(w.edit(w.file("notes.txt"), "old", "new")), say("Edited.")), record.Completed)
		w.expectText("the file", w.read(w.file("notes.txt")), "new")
		return run
	}},
	{name: "auto", act: func(w *world) record.Run {
		w.addBubblewrap()
		run := w.unattended(w.send(w.open(record.ModeAuto), use(w.command("touch made; echo made-$((6*7))")), say("Made.")))
		w.expectFile("made", true)
		return run
	}},
	{name: "stop", act: func(w *world) record.Run {
		run := w.send(w.open(record.ModeAsk), use(w.command("touch never")), say("Unreachable."))
		w.approvalOf("touch never")
		w.reeve("stop", run.ID)
		w.ended(w.send(run.Thread, say("Went on.")), record.Completed)
		w.expectFile("never", false)
		return run
	}},
	{name: "model-error", act: func(w *world) record.Run {
		return w.ended(w.send(w.open(record.ModeAsk), reply{refusal: "out of ink"}), record.Failed)
	}},
	{name: "resume", act: func(w *world) record.Run {
		first := w.ended(w.send(w.open(record.ModeAsk), say("Before.")), record.Completed)
		w.reeve("stop", first.Thread)
		run := w.ended(w.send(first.Thread, say("After.")), record.Completed)
		w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).texts("user"), first.Prompt)
		return run
	}},
	{name: "fork", can: func(a agent) bool { return a.forks }, act: func(w *world) record.Run {
		first := w.ended(w.send(w.openWorktree(record.ModeAsk).ID, say("Before.")), record.Completed)
		run := w.ended(w.send(w.fork(first, record.Fork{}).ID, say("After.")), record.Completed)
		w.expectText("what the model was sent", w.model.lastAsked(run.Prompt).texts("user"), first.Prompt)
		return run
	}},
	{name: "steer", can: func(a agent) bool { return a.steers }, act: func(w *world) record.Run {
		run := w.send(w.open(record.ModeAsk), use(w.command("touch made")), say("Not steered."))
		request := w.approvalOf("touch made")
		w.steer(run.Thread)
		w.reeve("approve", request.ID)
		return w.ended(run, record.Completed)
	}},
	{name: "question", can: func(a agent) bool { return a.question != nil }, act: func(w *world) record.Run {
		run := w.send(w.open(record.ModeFull), use(w.question(w)), say("Noted."))
		w.reeve("answer", w.pending(record.RequestQuestion).ID, "Ochre")
		w.ended(run, record.Completed)
		w.expectText("the tool's result", w.model.lastAsked(run.Prompt).texts("tool"), "Ochre")
		return run
	}},
	{name: "subagent", can: spawns, act: func(w *world) record.Run {
		run, request := spawnAsker(w, "touch child")
		w.reeve("approve", request.ID)
		w.subagentEnded(request.Owner, record.Completed, "")
		w.expectFile("child", true)
		return run
	}},
	{name: "stop-subagent", can: spawns, act: func(w *world) record.Run {
		run, request := spawnAsker(w, "touch never")
		api[record.Subagent](w, http.MethodPost, "subagents/"+request.Owner+"/stop", nil)
		w.ended(w.send(run.Thread, say("Went on.")), record.Completed) // which waits until the stop is confirmed
		w.expectFile("never", false)
		return run
	}},
	{name: "probe", can: spawns, act: loseSubagentsEnd},
}

// spawnAsker completes a run that leaves a subagent waiting for leave to run a command.
func spawnAsker(w *world, command string) (record.Run, record.Request) {
	run := w.ended(w.send(w.open(record.ModeAsk), w.subagent(use(w.command(command)), say("Done.")), say("Spawned.")), record.Completed)
	return run, w.approvalOf(command)
}

func TestRecord(t *testing.T) {
	if !*recording {
		t.Skip("this runs only with -record")
	}
	for _, s := range scenarios {
		for _, a := range agents {
			if s.can == nil || s.can(a) {
				t.Run(a.name+"/"+s.name, func(t *testing.T) { s.record(newWorld(t, a), s.name) })
			}
		}
		if strings.HasSuffix(s.name, "subagent") {
			t.Run("codex/"+s.name+".v2", func(t *testing.T) { s.record(newWorld(t, codexV2), s.name+".v2") })
		}
	}
}

func (s scenario) record(w *world, name string) {
	run := s.act(w)
	w.runsOnceIdle(run.Thread, 1)
	session := w.session(run)
	w.endDaemon(syscall.SIGTERM)
	w.awaitNoProcess()
	header := "# Recorded from " + w.name + " " + w.pinnedVersion() + " by the live suite.\n"
	text := w.publishable(w.read(w.path("data", session.ID+tapSuffix)))
	if !w.t.Failed() {
		w.write(filepath.Join(recordings, w.name, name+".txt"), header+text)
	}
}
