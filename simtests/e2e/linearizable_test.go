package e2e

import (
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	rounds         = 60
	racers         = 6
	callsEach      = 4
	requestsPerRun = 4
)

// standing is where a run's requests stand: "" while pending, then a decision or "withdrawn".
type standing [requestsPerRun]string

// act is a Stop of the run, a read of one request, or else a decision on it.
type act struct {
	verb    string
	request int
}

type seen struct {
	refused  bool
	standing string
}

// oneAtATime is how the daemon must seem to behave, however its clients race.
var oneAtATime = porcupine.Model{
	Init: func() any { return standing{} },
	Step: func(state, input, output any) (bool, any) {
		now, did, saw := state.(standing), input.(act), output.(seen)
		switch {
		case did.verb == "stop":
			for i := range now {
				if now[i] == "" {
					now[i] = string(record.Withdrawn)
				}
			}
			return true, now
		case did.verb != "read" && now[did.request] == "":
			now[did.request] = did.verb
			return saw == seen{standing: did.verb}, now
		}
		return saw == seen{refused: did.verb != "read", standing: now[did.request]}, now
	},
}

func TestRacingAnswersAndStopsAreLinearizable(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	thread, began, refusals := d.Thread(), time.Now(), map[string]int{}
	for round := range rounds {
		run := d.Prompt(thread, "many 4; hang")
		requests := d.Pending(thread, requestsPerRun)
		history := make([]porcupine.Operation, racers*callsEach)
		var racing sync.WaitGroup
		for racer := range racers {
			racing.Go(func() {
				for i := range callsEach {
					did := randomAct()
					op := porcupine.Operation{ClientId: racer, Input: did, Call: int64(time.Since(began))}
					op.Output = perform(d, did, run, requests[did.request].ID)
					op.Return = int64(time.Since(began))
					history[racer*callsEach+i] = op
				}
			})
		}
		racing.Wait()
		if !porcupine.CheckOperations(oneAtATime, history) {
			t.Fatalf("round %d has no order that explains it: %+v", round, history)
		}
		for _, op := range history {
			if saw := op.Output.(seen); saw.refused {
				refusals[saw.standing]++
			}
		}
		rig.Must(d.Stop(d.Context(), run))
	}
	if len(refusals) < 3 {
		t.Errorf("answers should have lost to an allow, a denial and a Stop, but lost to %v", refusals)
	}
}

func randomAct() act {
	verbs := []string{"allow", "allow", "allow", "allow", "deny", "deny", "deny", "deny", "read", "read", "read", "stop"}
	return act{verbs[rand.IntN(len(verbs))], rand.IntN(requestsPerRun)} //nolint:gosec // any mix will do
}

func perform(d *rig.Daemon, did act, run, request string) seen {
	var (
		r   record.Request
		err error
	)
	switch did.verb {
	case "stop":
		rig.Must(d.Stop(d.Context(), run))
	case "read":
		r = rig.Must(d.Get(d.Context(), request)).(record.Request)
	default:
		r, err = d.Answer(d.Context(), request, record.Verdict{Decision: record.Decision(did.verb)})
	}
	if problem, _ := errors.AsType[*record.Problem](err); errors.Is(err, record.RequestClosed) {
		r = *problem.Request
	} else if err != nil {
		panic(err)
	}
	if r.Status == record.Withdrawn {
		return seen{err != nil, string(r.Status)}
	}
	return seen{err != nil, string(r.Decision)}
}

func TestTheModelRejectsWhatTheDaemonMustNeverDo(t *testing.T) {
	for name, second := range map[string]porcupine.Operation{
		"two winners":          {Input: act{verb: "deny"}, Output: seen{standing: "deny"}, Call: 0, Return: 3},
		"a stale read":         {Input: act{verb: "read"}, Output: seen{}, Call: 2, Return: 3},
		"allowed after a Stop": {Input: act{verb: "stop"}, Output: seen{}, Call: -2, Return: -1},
	} {
		allowed := porcupine.Operation{Input: act{verb: "allow"}, Output: seen{standing: "allow"}, Call: 0, Return: 1}
		if porcupine.CheckOperations(oneAtATime, []porcupine.Operation{allowed, second}) {
			t.Errorf("it accepts %s", name)
		}
	}
}
