package exit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func TestEachEndHasItsStatusAndItsProblem(t *testing.T) {
	for _, c := range []struct {
		signal, err error
		status      int
		code        record.Code
	}{
		{nil, errors.New("no such file"), 1, "failed"},
		{nil, record.NotFound.Errorf("no such thread"), 1, record.NotFound},
		{nil, client.ErrNoDaemon, 1, "no_daemon"},
		{nil, fmt.Errorf("%w; stopped run_1", ErrAsked), 1, "asked"},
		{nil, Usagef("it is empty"), 2, "wrong_usage"},
		{nil, ErrTimedOut, 124, "timeout"},
		{ErrHungUp, ErrInterrupted, 129, "interrupted"},
		{ErrHungUp, context.Canceled, 129, "interrupted"},
		{ErrCtrlC, context.Canceled, 130, "interrupted"},
	} {
		ctx, end := context.WithCancelCause(t.Context())
		if c.signal != nil {
			end(c.signal)
		}
		status, _ := Explain(ctx, "reeve run", c.err)
		end(nil)
		if problem := new(Summary).Value(status, c.err).(exitFields).Problem; status != c.status || problem.Code != c.code {
			t.Errorf("%v after %v gives %d and %s", c.err, c.signal, status, problem.Code)
		}
	}
}

func TestARefusalOfAnArchivedThreadNamesTheCommandThatUnarchivesIt(t *testing.T) {
	status, message := Explain(t.Context(), "reeve send", record.ThreadArchived.Errorf("it is archived"))
	if status != 1 || !strings.HasPrefix(message, "it is archived") || !strings.Contains(message, "reeve archive THREAD --undo") {
		t.Errorf("got %d and %q", status, message)
	}
}
