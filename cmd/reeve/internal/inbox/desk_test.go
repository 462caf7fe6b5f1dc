package inbox

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/screen"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/stream"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// These are the races that a real terminal cannot be made to lose every time. The clock is a bubble's, and no command is run.

type stagedDesk struct {
	*desk
	t *testing.T
}

func stageDesk(t *testing.T, scope string, state record.State) stagedDesk {
	d := stagedDesk{newDesk(t.Context(), nil, term.NewConsole(io.Discard), scope), t}
	d.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	d.receive(record.EventSnapshot, state)
	d.receive(record.EventLive, record.State{})
	d.pass(time.Second)
	return d
}

func (d stagedDesk) receive(kind record.EventType, state record.State) {
	d.Update(sequel(func() { d.take([]stream.Next{{Event: record.Event{Type: kind, Change: record.Change{State: state}}}}) }))
}

func (d stagedDesk) pass(while time.Duration) {
	time.Sleep(while)
	d.Update(screen.Woken{})
}

func (d stagedDesk) types(keys string) {
	for _, r := range keys {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if r == tea.KeyEnter {
			key.Text = ""
		}
		d.Update(key)
	}
}

func (d stagedDesk) shows(text string) {
	d.t.Helper()
	if shown := d.View().Content; !strings.Contains(shown, text) {
		d.t.Fatalf("%q is not on this screen:\n%s", text, shown)
	}
}

func busyThread(name string) record.Thread {
	return record.Thread{Header: record.Header{ID: "thr_" + name, Status: record.Working}, Name: name, Provider: "stub", Actions: []record.Action{record.ActionStop}}
}

func asking(id, thread string) record.State {
	ask := record.Ask{Kind: record.RequestCommand, Command: "make " + id, Decisions: []record.Decision{record.Allow, record.Deny}}
	return record.State{Requests: []record.Request{{Header: record.Header{ID: "req_" + id, Thread: "thr_" + thread, Status: record.Pending}, Ask: ask}}}
}

func TestARequestThatHasJustAppearedOutlastsAStreamOfKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := stageDesk(t, "", record.State{Threads: []record.Thread{busyThread("a")}})
		d.receive(record.EventChange, asking("one", "a"))
		for range 10 {
			d.pass(400 * time.Millisecond)
			d.types("y\r")
			d.shows("only just appeared")
		}
		d.pass(typingPause)
		d.types("y\r")
		d.shows("Answering…")
	})
}

func TestABurstOfKeysTurnsOnePageHoweverSlowlyItIsTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := stageDesk(t, "", record.State{Threads: []record.Thread{busyThread("a")}})
		long := asking("long", "a")
		long.Requests[0].Command = strings.Repeat("x", 8000)
		d.receive(record.EventChange, long)
		d.pass(time.Second)
		d.Update(tea.KeyPressMsg{Code: tea.KeyTab})
		d.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
		for range 100 {
			d.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
			d.pass(2 * glanceTime)
		}
		d.types("y\r")
		d.shows("you have not seen all of it")
		d.pass(time.Second)
		d.pass(time.Second)
		for range 100 {
			d.Update(tea.KeyPressMsg{Code: tea.KeyPgDown})
			d.pass(2 * glanceTime)
		}
		d.types("\r")
		d.shows("Answering…")
	})
}

func TestAnAnswerTypedAheadIsNeitherAnAnswerNorAPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := stageDesk(t, "thr_a", record.State{Threads: []record.Thread{busyThread("a")}})
		d.receive(record.EventChange, asking("one", "a"))
		d.types("y\ry\r")
		d.pass(time.Second)
		d.shows("answers nothing")
		d.shows("\n› yy")
	})
}

func TestAKeyForAThreadThatHasGoneReachesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gone := busyThread("a")
		d := stageDesk(t, "", record.State{Threads: []record.Thread{gone, busyThread("b")}})
		d.types("x")
		d.shows("Stop a,")
		gone.Archived = true
		d.receive(record.EventChange, record.State{Threads: []record.Thread{gone}})
		d.types("\rx\rmhello\r")
		d.shows("only just moved")
		d.pass(typingPause)
		d.types("x")
		d.shows("Stop b,")
	})
}

func TestTheSelectionStaysOnItsThreadAsOthersPassIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		urgent := busyThread("c")
		d := stageDesk(t, "", record.State{Threads: []record.Thread{busyThread("a"), busyThread("b"), urgent}})
		urgent.PendingRequests = 1
		change := asking("one", "c")
		change.Add(urgent)
		d.receive(record.EventChange, change)
		d.shows("▸  a ")
		d.types("jx")
		d.shows("only just moved")
	})
}

func TestARateLimitAndABudgetAreShownAboveTheTimeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		thread, resets := busyThread("a"), time.Now().Add(time.Hour)
		thread.RateLimit = record.RateLimit{Reached: true, ResetsAt: resets}
		thread.MaxCost = 2
		thread.DelegatedUsage.CostUSD = 2.5
		d := stageDesk(t, "thr_a", record.State{Threads: []record.Thread{thread}})
		d.shows("   rate limit reached, resets " + phrase.At(resets))
		d.pass(2 * time.Hour)
		d.shows("─\n   budget $2.50 of $2.00, reached")
	})
}

func TestTheFilterTakesAnIDOnlyWithItsPrefix(t *testing.T) {
	var list threadList
	list.arrange([]record.Thread{{Header: record.Header{ID: "thr_7xq2"}}, {Header: record.Header{ID: "thr_9dk4"}}})
	for typed, want := range map[string]int{"thr_7x": 1, "thr_9dk4": 1, "7x": 0, "thr": 0} {
		list.filter.Set(typed)
		list.applyFilter()
		if len(list.rows) != want {
			t.Errorf("%q keeps %d rows, want %d", typed, len(list.rows), want)
		}
	}
}
