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
	s.tally.add("acknowledged records kept", s.told.expectKept(s.Daemon))
	history := readHistory(s.Daemon)
	said := s.readTexts(history.Threads)
	s.findCuts(history)
	s.expectRuns(history, said)
	s.expectAnswers(history.Requests)
	s.expectResults(history, said)
	s.expectNoProviderDied(history.Runs)
	s.expectKillsMetWork(history)
}

// expectKillsMetWork holds that the soak has tested something.
func (s *survival) expectKillsMetWork(history record.State) {
	s.tally.add("runs", len(history.Runs))
	s.tally.add("tasks", len(history.Tasks))
	s.tally.add("requests", len(history.Requests))
	isFar := map[string]bool{}
	for _, thread := range history.Threads {
		isFar[thread.ID] = thread.Worker != ""
	}
	for r := range history.All() {
		head := r.Head()
		what := record.KindOf(head.ID).Name() + "s open across "
		if s.spansKill(daemonKills, head.CreatedAt, head.ClosedAt) {
			s.tally.add(what+daemonKills, 1)
		}
		if isFar[head.Thread] && s.spansKill(workerKills, head.CreatedAt, head.ClosedAt) {
			s.tally.add(what+workerKills, 1)
		}
	}
	for _, what := range []string{
		earlyKills, farKills, runsCut, "runs open across " + workerKills,
		"runs open across " + daemonKills, "tasks open across " + daemonKills, "requests open across " + daemonKills,
	} {
		if s.tally.get(what) == 0 {
			s.T.Errorf("there were no %s", what)
		}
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

func (s *survival) spansKill(kind string, from, to time.Time) bool {
	return slices.ContainsFunc(s.killedAt[kind], func(kill time.Time) bool { return from.Before(kill) && to.After(kill) })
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

// expectRuns holds that each script ran once, to its end or to its cut, and said just what it was to say.
func (s *survival) expectRuns(history record.State, said map[string]string) {
	ran := map[string]int{}
	for _, run := range history.Runs {
		if run.Status != record.Completed && !s.cut.runs[run.ID] {
			s.T.Errorf("%+v was cut", run)
		}
		if run.Origin == record.OriginWake {
			continue
		}
		name := nameIn(run.Prompt)
		ran[name]++
		want := s.scripts.turns[name].pattern
		if s.cut.runs[run.ID] {
			want = s.scripts.turns[name].cutPattern()
		}
		if !regexp.MustCompile("^" + want + "$").MatchString(said[run.ID]) {
			s.T.Errorf("%s said\n%q\nand should match\n%q", run.ID, said[run.ID], want)
		}
	}
	for name := range s.scripts.turns {
		if ran[name] > 1 || ran[name] == 0 && !s.cut.unsent[name] {
			s.T.Errorf("%s ran %d times", name, ran[name])
		}
	}
}

// expectAnswers holds that each command was asked once, and got the person's answer. That the agent read it is in its text.
func (s *survival) expectAnswers(requests []record.Request) {
	asked := map[string]int{}
	for _, r := range requests {
		asked[r.Command]++
		isDelivered := r.Decision == decisionFor(r.Command) && r.Delivered != nil && *r.Delivered
		isCut := s.cut.runs[r.Owner] && (r.Status == record.Withdrawn || r.Decision == decisionFor(r.Command))
		if !isDelivered && !isCut {
			s.T.Errorf("%+v has not had its answer delivered", r)
		}
	}
	for name, turn := range s.scripts.turns {
		for _, command := range turn.commands {
			if asked[command] > 1 || asked[command] == 0 && !s.cut.turns[name] && !s.cut.unsent[name] {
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
		isMoot := task.Delivery == record.Dropped && s.cut.tasks[task.ParentTask]
		if task.Status != record.Completed && !s.cut.tasks[task.ID] || task.Delivery != record.Delivered && !isMoot {
			s.T.Errorf("%+v was cut", task)
			continue
		}
		for _, run := range runsOf[task.Thread] {
			want := 0
			if run.ID == task.DeliveredTo {
				want = 1
			}
			// A provider can be killed between reading a result and saying so.
			if got := timesHanded(task, run, said[run.ID]); got > want || got < want && !s.cut.runs[run.ID] {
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
	return strings.Count(text, fmt.Sprintf(`{"id":%q,"thread":%q,"status":%q`, task.ID, task.Thread, task.Status))
}

// expectNoProviderDied is how a second reply to a request shows, of which the stub dies, even after its turn.
func (s *survival) expectNoProviderDied(runs []record.Run) {
	for _, run := range runs {
		if run.Session == "" || s.wasStruck(run.Session) {
			continue // expectRuns has judged it
		}
		session := rig.Must(s.Wait(s.Context(), run.Session)).(record.Session)
		if session.Cause == record.CauseProviderExited || session.Killed {
			s.T.Errorf("%+v did not end as it was asked to", session)
		}
	}
}
