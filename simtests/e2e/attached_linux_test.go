package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/tty"
)

func TestAttachKeepsPromptsAndAnswersApart(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := namedThread(d, "seat", d.Home)
	s := tty.Open(d, "attach", "seat")
	look(t, s.Shows("seat idle", "Nothing has been said yet"))

	s.Types("say 你好; until go-on; ask one; ask two; ask three; hang\rsay a dra")
	s.Shows("\n  你好", "› say a dra")
	putFiles(d, "", "go-on")
	s.Shows("$ one", "Tab answer")
	s.Types("ft\x13")
	look(t, s.Shows("this turn cannot be steered", "queued: say a draft", "[n]o ›"))
	s.Types("y\r")
	s.Shows("✓ allowed · one", "$ two", "[n]o ›")

	// An answer that comes just after its request has closed is neither the next one's, nor a prompt.
	s.Types("n and a long note")
	s.Shows("› n and a long note")
	rig.Must(d.Answer(d.Context(), d.Asked(thread).ID, record.Verdict{Decision: record.Allow}))
	three := d.Asked(thread)
	s.Shows("Closed · allowed")
	s.Types("\r")
	look(t, s.Shows("nothing was sent"))
	s.Types(keyEsc)
	s.Shows("$ three", "\n› n and a long note")
	expectStatus(d, three.ID, record.Pending)

	d.Signal(os.Kill)
	s.Shows("not live")
	s.Types("\r")
	s.Shows("Nothing can be sent", "› n and a long note")
	d.Serve()
	rig.Must(d.Answer(d.Context(), three.ID, record.Verdict{Decision: record.Deny}))
	s.Resize(44, 16)
	look(t, s.Shows("✗ denied · three", "? keys", "› n and a long note"))
	s.Types("\x03")
	s.Exits(0)
	s.Shows("This was not sent", "n and a long note")

	for _, leave := range []func(*tty.Screen){func(s *tty.Screen) { s.Types("\x04") }, (*tty.Screen).HangUp} {
		s := tty.Open(d, "attach", thread)
		s.Shows("denied · three")
		leave(s)
		s.Exits(0)
	}
	runs := rig.Must(client.Collect(d.Runs(d.Context(), thread, client.OldestFirst)))
	if len(runs) != 2 || runs[0].Status != record.Running || runs[1].Status != record.Queued {
		t.Errorf("leaving is to stop nothing, and send nothing: %+v", runs)
	}
}

func TestAttachShowsHistoryAndKeepsARefusedPrompt(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread := namedThread(d, "seat", d.Home)
	d.Finish(thread, "say the-very-start; tools 120")
	file := record.File{Attachment: record.Attachment{Name: "notes.txt"}, Data: []byte("hello")}
	rig.Must(d.Send(d.Context(), thread, record.Send{Prompt: "say read", Attachments: []record.File{file}}))
	rig.Must(d.Wait(d.Context(), rig.Must(d.Compact(d.Context(), thread, record.Compact{Instructions: "keep the plan"})).ID))
	both := []string{"+ attached notes.txt (text/plain, 5 bytes)", "asked to compact its conversation: keep the plan"}
	for _, want := range both {
		if logs := string(rig.Must(d.Command("logs", thread).Output())); !strings.Contains(logs, want) {
			t.Errorf("logs lacks %q:\n%s", want, logs)
		}
	}

	s := tty.Open(d, "attach", "seat")
	look(t, s.Shows(both...))
	s.Types(strings.Repeat(keyPgUp, 5)) // to the top of the last 100 items, where it keeps its place as the rest arrive
	s.Await("the earlier history", func(screen string) bool {
		return strings.Contains(screen, "● tool 22\n") && !strings.Contains(screen, "came before")
	})
	s.Types(strings.Repeat(keyPgUp, 10))
	s.Shows("\n  the-very-start")

	rig.Must(d.UpdateThread(d.Context(), thread, record.UpdateThread{Archived: new(true)}))
	s.Types("say too late\r")
	look(t, s.Shows("Not sent, and kept", "archived", "› say too late"))
	d.Check(d.DeleteThread(d.Context(), thread))
	s.Exits(1)
	s.Shows("say too late", "was deleted")
}
