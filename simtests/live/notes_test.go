//go:build live && linux

package live

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
)

func TestAQuestionIsAnsweredWithANoteFromThePage(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{claude, codex} {
		t.Run(a.name, func(t *testing.T) {
			w := newWorld(t, a)
			run := w.send(w.open(record.ModeAsk), use(w.question(w)), use(w.question(w)), say("Noted."))
			page := browse.Chromium.Open(t)
			page.Navigate(w.reeve("open", "--print"))
			for _, step := range []struct{ note, button string }{{"matte, please", "Answer"}, {"ask the landlord", "Decline"}} {
				card := ".card[data-id=" + w.pending(record.RequestQuestion).ID + "] "
				page.Click(card+"label", "OchreWarm.")
				page.Click(card+"button", "Note")
				page.Type(step.note)
				page.Click(card+"button", step.button)
				page.See(card+"footer", "By you")
			}
			w.ended(run, record.Completed)
			w.expectText("the tool's results", w.model.lastAsked(run.Prompt).texts("tool"), "Ochre", "matte, please", "ask the landlord")
		})
	}
}

func TestANoteOnAnApprovalReachesTheModelOrIsSaidNotTo(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		thread := w.open(record.ModeAsk)
		run := w.send(thread, use(w.command("touch one")), use(w.command("touch two")), say("Done."))
		for _, verdict := range []record.Verdict{{Decision: record.Allow, Message: "only this once"}, {Decision: record.Deny, Message: "use the other"}} {
			answered := api[record.Request](w, http.MethodPost, "requests/"+w.pending(record.RequestCommand).ID+"/answer", verdict)
			if offered := slices.Contains(answered.NoteWith, verdict.Decision); offered != w.steers || answered.NoteUnsent == offered {
				t.Fatalf("the request is %s", toJSON(answered))
			}
		}
		w.ended(run, record.Completed)
		last := w.model.lastAsked(run.Prompt)
		for _, note := range []string{"only this once", "use the other"} {
			if strings.Contains(last.body, note) != w.steers {
				t.Errorf("the model saw %q: %v", note, !w.steers)
			}
		}
		if runs := list[record.Run](w, "threads/"+thread+"/runs"); len(runs) != 1 {
			t.Errorf("the notes made runs of their own: %s", toJSON(runs))
		}
	})
}
