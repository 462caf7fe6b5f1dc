// Package delay says what waits for a worker that is away, draining or full: a prompt, an answer or a Stop.
//
// None of that is a failure, so what cannot be found out is left unsaid. It changes nothing.
package delay

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// AwaitsDelivery tells an answer that will arrive from one whose agent has since ended.
func AwaitsDelivery(r record.Request, view *client.View) bool {
	t, _ := view.Get(r.Thread).(record.Thread)
	return t.WorkerAway && r.Delivered != nil && !*r.Delivered && lookup.IsLive(view.Get(r.Owner))
}

// AnswerWords says how an answer that has just been given has closed its request.
func AnswerWords(ctx context.Context, daemon *client.Client, r record.Request) string {
	if t, _ := lookup.Thread(ctx, daemon, r.Thread); t.WorkerAway {
		return wording.Ending(r) + ", " + wording.NotYetDelivered + ": " + wording.Away(t.Worker)
	}
	return wording.Ending(r)
}

// UnheardStop names the workers that have yet to hear of a Stop, of a record or of what is beneath its thread.
func UnheardStop(ctx context.Context, daemon *client.Client, stopped record.Header) (workers []string) {
	state, _ := daemon.Tree(ctx, stopped.ThreadID())
	for _, t := range state.Threads {
		hasSubagent := t.ID == stopped.Thread && record.KindOf(stopped.ID) == record.KindSubagent
		if t.WorkerAway && (t.Status == record.Stopping || hasSubagent) && !slices.Contains(workers, t.Worker) {
			workers = append(workers, t.Worker)
		}
	}
	return workers
}

// UnheardWords says that of one of them.
func UnheardWords(worker string) string {
	return "The Stop is recorded, but " + wording.NotYetDelivered + ": " + wording.Away(worker) + "."
}

// HintUnheardStop says that of each worker, once.
func HintUnheardStop(ctx context.Context, daemon *client.Client, console *term.Console, stopped ...record.Header) {
	var workers []string
	for _, one := range stopped {
		workers = append(workers, UnheardStop(ctx, daemon, one)...)
	}
	slices.Sort(workers)
	for _, worker := range slices.Compact(workers) {
		console.Hint(UnheardWords(worker) + " Agents there may work on until it is back, or is given up.")
	}
}
