package attendance

import (
	"slices"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestGivingUpSparesAnEarlierPromptsQuestionAndItsAnswer(t *testing.T) {
	at := func(id string, minute int) record.Header {
		return record.Header{ID: id, Thread: "thr_1", CreatedAt: time.Date(2000, 1, 1, 0, minute, 0, 0, time.UTC)}
	}
	live := []record.Action{record.ActionStop}
	prompt := record.Run{Header: at("run_own", 2), Origin: record.OriginUser, StartedAt: at("", 2).CreatedAt, Actions: live}
	answer := record.Run{Header: at("run_answer", 4), Origin: record.OriginAnswer, Actions: live}
	for _, c := range []struct {
		name     string
		askedAt  int
		answered bool
		want     string
	}{
		{"an earlier question", 1, false, "run_own"},
		{"its answer", 1, true, "run_own"},
		{"its own question", 3, false, "thr_1"},
		{"the answer to that", 3, true, "thr_1"},
	} {
		state := record.State{Runs: []record.Run{prompt}, Requests: []record.Request{{Header: at("req_1", c.askedAt)}}}
		if c.answered {
			state.Runs = append(state.Runs, answer)
			state.Requests[0].AnswerRun = answer.ID
			state.Requests[0].ClosedAt = answer.CreatedAt
		}
		if got := whatToStop(prompt, state); !slices.Equal(got, []string{c.want}) {
			t.Errorf("with %s, it stops %v", c.name, got)
		}
	}
}
