package ledger

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// The rules are tested by simulation. These are the limits that no script is long enough to reach.

var now = Time{Wall: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}

type fixture struct {
	*Ledger
	session, run string
	seq          uint64
}

// newFixture has a thread with a queued run, and a session that is starting for it.
func newFixture(prompt string) (*fixture, Outcome) {
	ids := 0
	f := &fixture{Ledger: New(Limits{MaxSessions: 1}, func(kind record.Kind) string {
		ids++
		return kind.ID(strconv.Itoa(ids))
	}, nil)}
	f.Load(journal.Family{State: f.Do(now, command.Command{Caller: person, Thread: "thr_a", Family: "thr_a", Intent: record.CreateThread{}}).Commit.State})
	sent := f.send(prompt)
	thread, grant := f.Due()
	f.session = f.Consider(now, thread, grant).Commit.Sessions[0].ID
	f.run = sent.Reply.ID
	f.Consider(now, thread, Surveyed{Session: f.session})
	return f, sent
}

func (f *fixture) send(prompt string) Outcome {
	return f.Do(now, command.Command{Caller: person, Thread: "thr_a", Family: "thr_a", Intent: record.Send{Prompt: prompt}})
}

func (f *fixture) hear(facts ...provider.Fact) *journal.Commit {
	return f.hearFrom(provider.Speaker{Run: f.run}, facts...)
}

func (f *fixture) hearFrom(speaker provider.Speaker, facts ...provider.Fact) *journal.Commit {
	f.seq++
	batch := link.Batch{Number: f.seq}
	for _, fact := range facts {
		batch.Events = append(batch.Events, provider.Event{From: speaker, Fact: fact})
	}
	return f.Consider(now, Place{"thr_a", "thr_a"}, Heard{Session: f.session, Batch: batch}).Commit
}

func TestAProcessThatHasGatheredManyFencesIsReplaced(t *testing.T) {
	for fences, replaced := range map[int]bool{maxFences: false, maxFences + 1: true} {
		f, _ := newFixture("go")
		f.hear(provider.Ready{Capabilities: provider.Capabilities{Resume: true}})
		for i := range fences {
			f.hear(provider.SubagentStarted{Ref: strconv.Itoa(i)})
			f.hearFrom(provider.Speaker{Subagent: strconv.Itoa(i)}, provider.SubagentEnded{Status: record.Interrupted})
		}
		f.hear(provider.TurnEnded{Status: record.Completed})
		if closed := f.send("more").Commit.Sessions; (len(closed) == 1 && closed[0].Cause == record.CauseReplaced) != replaced {
			t.Errorf("with %d fences, the next prompt changed %+v", fences, closed)
		}
	}
}

func TestAFullQueueRefusesAndNoLongerOffersSend(t *testing.T) {
	f, last := newFixture("first")
	for range maxQueue - 1 {
		last = f.send("more")
	}
	if actions := last.Commit.Threads[0].Actions; slices.Contains(actions, record.ActionSend) {
		t.Errorf("it offers %v", actions)
	}
	if refused := f.send("one too many"); !errors.Is(refused.Err, record.LimitReached) || refused.Commit != nil {
		t.Errorf("got %+v", refused)
	}
}

func TestASessionWithTooManyRequestsIsEndedWithAllOfThem(t *testing.T) {
	f, _ := newFixture("go")
	facts := []provider.Fact{provider.Ready{}}
	f.hear(facts...)
	for i := range maxPending + 10 {
		facts = append(facts, provider.Asked{Ref: strconv.Itoa(i)})
	}
	commit := f.hear(facts...)
	if len(commit.Requests) != maxPending+1 || slices.ContainsFunc(commit.Requests, record.Request.Live) || !strings.Contains(commit.Runs[0].Error, "more than") {
		t.Errorf("%d requests, and the run is %+v", len(commit.Requests), commit.Runs[0])
	}
}

func TestAChainOfSubagentsIsBoundedThoughOnlyItsEndIsOpen(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{})
	f.hear(provider.SubagentStarted{Ref: "0"})
	for depth := 1; depth <= maxOpen; depth++ {
		commit := f.hearFrom(provider.Speaker{Subagent: strconv.Itoa(depth - 1)},
			provider.SubagentStarted{Ref: strconv.Itoa(depth)}, provider.SubagentEnded{Status: record.Completed})
		if len(commit.Sessions) > 0 {
			if depth != maxOpen-1 || !commit.Sessions[0].IsClosed() || slices.ContainsFunc(commit.Subagents, record.Subagent.Live) {
				t.Errorf("at depth %d the session is %+v", depth, commit.Sessions[0])
			}
			return
		}
	}
	t.Error("the chain has no limit")
}

func TestAProviderCannotFillTheDisk(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{})
	f.hear(provider.ItemStarted{Ref: "a", Kind: record.ItemTool})
	mebibyte := provider.ItemText{Ref: "a", Text: strings.Repeat("x", 1<<20)}
	for written := 1; written <= maxOutput>>20; written++ {
		if runs := f.hear(mebibyte).Runs; len(runs) > 0 {
			if written < maxOutput>>20-1 || !strings.Contains(runs[0].Error, "since its last prompt") {
				t.Errorf("after %d MiB the run is %+v", written, runs[0])
			}
			return
		}
	}
	t.Error("its output has no limit")
}

func TestEventsThatTheShimHasJoinedCountEach(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{})
	f.hear(provider.ItemStarted{Ref: "a", Kind: record.ItemMessage})
	million := provider.ItemText{Ref: "a", Text: strings.Repeat("x", 1_100_000), Joined: 1_100_000 - 1}
	if first, second := f.hear(million).Runs, f.hear(million).Runs; len(first) > 0 || len(second) == 0 || !strings.Contains(second[0].Error, "for each event") {
		t.Errorf("the run became %+v, and then %+v", first, second)
	}
}

func TestTheLedgerKeepsNoLongTextThatWaits(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	f, sent := newFixture(long)
	thread := f.find(Place{"thr_a", "thr_a"})
	if stored, kept := sent.Commit.Runs[0].Prompt, thread.queue[0].run.Prompt; stored != long || len(kept) > maxText {
		t.Errorf("%d bytes of the prompt are stored, and %d kept", len(stored), len(kept))
	}
	if prompt := f.hear(provider.Ready{Capabilities: provider.Capabilities{Steer: true}}).Notes[0].Outbox[1].Command.Command.(provider.Prompt); !prompt.IsCut {
		t.Errorf("a prompt of %d bytes is sent as whole", len(prompt.Text))
	}
	stored := f.hear(provider.Asked{Ref: "a", Ask: record.Ask{Diff: long}}).Requests[0]
	if kept := thread.requests[stored.ID]; stored.Diff != long || len(kept.Diff) > maxText || !kept.Truncated {
		t.Errorf("%d bytes of the diff are stored, and %d kept", len(stored.Diff), len(kept.Diff))
	}
	for size := len(long); size <= maxSteering+len(long); size += len(long) {
		steer := command.Command{Caller: person, Thread: "thr_a", Family: "thr_a", Intent: record.Send{Prompt: long, Steer: true}}
		if isQueued := f.Do(now, steer).Reply.Created; isQueued != (size > maxSteering) {
			t.Errorf("with %d bytes to steer in, the last was queued: %v", size, isQueued)
		}
	}
}

func TestWhatAProviderSaysOfItselfIsBounded(t *testing.T) {
	huge := strings.Repeat("é", 1<<20)
	for name, fact := range map[string]provider.Fact{"an error": provider.Failed{Error: huge}, "a conversation": provider.Ready{Conversation: huge}} {
		f, _ := newFixture("go")
		commit := f.hear(fact)
		if run := commit.Runs[0]; run.Cause != record.CauseStartFailed || run.Error == "" || len(run.Error) > maxText || commit.Threads[0].Conversation != "" {
			t.Errorf("%s: the run is %s (%s), with an error of %d bytes", name, run.Status, run.Cause, len(run.Error))
		}
	}
}

func TestTheFirstLineOfThePromptNamesAThread(t *testing.T) {
	for prompt, want := range map[string]string{"\n Fix it \r\nplease": "Fix it", "a" + strings.Repeat("é", 100): "a" + strings.Repeat("é", 39)} {
		if _, sent := newFixture(prompt); sent.Commit.Threads[0].Title != want {
			t.Errorf("got %q, want %q", sent.Commit.Threads[0].Title, want)
		}
	}
}

var person = command.Caller{Token: "test"}
