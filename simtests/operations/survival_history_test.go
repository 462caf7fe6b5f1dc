//go:build live && linux

package operations

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file holds what the survival soak has left in the store against its scripts.

func (s *survival) expectEveryTurnWhole() {
	records := s.told.expectKept(s.Daemon)
	history := readHistory(s.Daemon)
	said := s.readTexts(history.Threads)
	s.expectRuns(history, said)
	s.expectAnswers(history.Requests)
	s.expectResults(history, said)
	s.expectNoProviderDied(history.Runs)

	runs := countFunc(history.Runs, func(r record.Run) bool { return s.spansKill(r.StartedAt, r.ClosedAt) })
	tasks := countFunc(history.Tasks, func(k record.Task) bool { return s.spansKill(k.CreatedAt, k.ClosedAt) })
	requests := countFunc(history.Requests, func(r record.Request) bool { return s.spansKill(r.CreatedAt, r.ClosedAt) })
	s.T.Logf("%d kills, %d of them before the daemon served; %d acknowledged records kept", len(s.killedAt), s.earlyKills, records)
	s.T.Logf("open across a kill: %d of %d runs, %d of %d tasks and %d of %d requests",
		runs, len(history.Runs), tasks, len(history.Tasks), requests, len(history.Requests))
	if min(runs, tasks, requests, s.earlyKills) == 0 {
		s.T.Error("the kills have missed one of those")
	}
}

func countFunc[T any](all []T, holds func(T) bool) (count int) {
	for _, one := range all {
		if holds(one) {
			count++
		}
	}
	return count
}

func (s *survival) spansKill(from, to time.Time) bool {
	return slices.ContainsFunc(s.killedAt, func(kill time.Time) bool { return from.Before(kill) && to.After(kill) })
}

// readTexts returns all that has been said, by run.
func (s *survival) readTexts(threads []record.Thread) map[string]string {
	said := map[string]string{}
	for _, thread := range threads {
		for _, item := range rig.Must(client.Collect(s.Items(s.Context(), thread.ID, client.OldestFirst))) {
			if !item.IsClosed() {
				s.T.Errorf("%+v is still open", item)
			}
			if item.Kind == record.ItemMessage {
				said[item.Owner] += s.textOf(item)
			}
		}
	}
	return said
}

func (s *survival) textOf(item record.Item) string {
	if !item.Truncated {
		return item.Text
	}
	content := rig.Must(s.Content(s.Context(), item.ID))
	defer content.Close()
	return string(rig.Must(io.ReadAll(content)))
}

// expectRuns holds that each script ran once, to its end, and said just what it was to say.
func (s *survival) expectRuns(history record.State, said map[string]string) {
	ran := map[string]int{}
	for _, run := range history.Runs {
		if run.Status != record.Completed {
			s.T.Errorf("%+v was cut", run)
		}
		if run.Origin == record.OriginWake {
			continue
		}
		name := nameIn(run.Prompt)
		ran[name]++
		if want := s.scripts.turns[name].pattern; !regexp.MustCompile("^" + want + "$").MatchString(said[run.ID]) {
			s.T.Errorf("%s said\n%q\nand should match\n%q", run.ID, said[run.ID], want)
		}
	}
	for name := range s.scripts.turns {
		if ran[name] != 1 {
			s.T.Errorf("%s ran %d times", name, ran[name])
		}
	}
}

// expectAnswers holds that each command was asked once, and got the person's answer. That the agent read it is in its text.
func (s *survival) expectAnswers(requests []record.Request) {
	asked := map[string]int{}
	for _, r := range requests {
		asked[r.Command]++
		if r.Decision != decisionFor(r.Command) || r.Delivered == nil || !*r.Delivered {
			s.T.Errorf("%+v has not had its answer delivered", r)
		}
	}
	for _, turn := range s.scripts.turns {
		for _, command := range turn.commands {
			if asked[command] != 1 {
				s.T.Errorf("%s was asked %d times", command, asked[command])
			}
		}
	}
}

// expectResults holds that each task's result reached its parent's provider once, in the run that the task names.
func (s *survival) expectResults(history record.State, said map[string]string) {
	runsOf := map[string][]record.Run{}
	for _, run := range history.Runs {
		runsOf[run.Thread] = append(runsOf[run.Thread], run)
	}
	for _, task := range history.Tasks {
		if task.Status != record.Completed || task.Delivery != record.Delivered {
			s.T.Errorf("%+v was cut", task)
			continue
		}
		for _, run := range runsOf[task.Thread] {
			want := 0
			if run.ID == task.DeliveredTo {
				want = 1
			}
			if got := timesHanded(task, run, said[run.ID]); got != want {
				s.T.Errorf("%s was handed the result of %+v %d times: %q", run.ID, task, got, said[run.ID])
			}
		}
	}
}

// timesHanded counts in a run's text: a wake follows the task's title, and any other run says what its tools have replied.
func timesHanded(task record.Task, run record.Run, text string) int {
	if run.Origin == record.OriginWake {
		return strings.Count(text, heard+nameIn(task.Title))
	}
	return strings.Count(text, fmt.Sprintf(`{"id":%q,"thread":%q,"status":"completed"`, task.ID, task.Thread))
}

// expectNoProviderDied is how a second reply to a request shows, of which the stub dies, even after its turn.
func (s *survival) expectNoProviderDied(runs []record.Run) {
	for _, run := range runs {
		if run.Session == "" {
			continue // it never started, which has been said
		}
		session := rig.Must(s.Wait(s.Context(), run.Session)).(record.Session)
		if session.Cause == record.CauseProviderExited || session.Killed {
			s.T.Errorf("%+v did not end as it was asked to", session)
		}
	}
}
