// Package machine has all that is done with one machine's files, programs and processes, as jobs. A job is plain
// data, so the daemon's own machine and a worker do the very same, and a worker needs to remember nothing.
//
// It knows nothing of the store or the ledger.
package machine

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/worklog"
)

// Machine does jobs.
type Machine interface {
	// Do returns a job's result, which may count even beside an error.
	Do(ctx context.Context, kind Kind, job any, with With) (any, error)
}

// Job is one of this package's, whose result is an R.
type Job[R any] interface{ do(*work) (R, error) }

// None is the result of a job that has none.
type None struct{}

// With is what some jobs need beside their data.
type With struct {
	// Chore names the folder that the job may use, which lasts until EndChore.
	Chore string
	// Note makes a plan durable before the job changes anything. Whatever then comes of the job, Finish is to be given the last.
	Note func(Plan) error
	In   io.Reader
	Out  io.Writer
}

// work is one job, while it is being done.
type work struct {
	*Local
	With
	ctx   context.Context
	chore worklog.Chore
}

// Run has a machine do a job.
func Run[R any](ctx context.Context, m Machine, job Job[R], with With) (R, error) {
	got, err := m.Do(ctx, kinds()[reflect.TypeOf(job).Name()], job, with)
	result, _ := got.(R)
	return result, err
}

// Kind is one type of job.
type Kind struct {
	name                string
	do                  func(job any, w *work) (any, error)
	readJob, readResult func(io.Reader) (any, error)
}

func kindOf[J Job[R], R any]() Kind {
	return Kind{
		name: reflect.TypeFor[J]().Name(), readJob: readAny[J], readResult: readResult[R],
		do: func(job any, w *work) (any, error) { return job.(J).do(w) },
	}
}

// kinds has every job, by name. They are part of carrier.Protocol.
var kinds = sync.OnceValue(func() map[string]Kind {
	all := map[string]Kind{}
	for _, kind := range []Kind{
		kindOf[Survey](), kindOf[End](), kindOf[Kill](), kindOf[TakeStock](),
		kindOf[Models](), kindOf[Conversations](),
		kindOf[FindDirectory](), kindOf[CheckConfinable](), kindOf[PlaceRule](),
		kindOf[Diff](), kindOf[PlanUndo](), kindOf[FindMoment](), kindOf[OfferWork](), kindOf[PlanChildMerge](),
		kindOf[TakeWork](), kindOf[Merge](), kindOf[StageResolution](), kindOf[Advance](), kindOf[Finish](), kindOf[EndChore](),
		kindOf[PlanWorktree](), kindOf[AddWorktree](), kindOf[ListWorktrees](), kindOf[FindExisting](),
		kindOf[InspectWorktree](), kindOf[FindRepository](), kindOf[Forget](),
		kindOf[TraitsOf](), kindOf[EnsureMirror](), kindOf[Holdings](), kindOf[Pack](), kindOf[Unpack](), kindOf[Keep](),
	} {
		all[kind.name] = kind
	}
	return all
})

// AwayError says that a job has not been done, or that its outcome is unknown, since its worker cannot be reached.
type AwayError struct {
	Worker    string
	IsRemoved bool
}

// IsAway reports whether an error is an AwayError.
func IsAway(err error) bool {
	_, is := errors.AsType[AwayError](err)
	return is
}

func (e AwayError) Error() string { return e.Unwrap().Error() }

// Unwrap gives it as a refusal.
func (e AwayError) Unwrap() error {
	if e.IsRemoved {
		return record.Unavailable.Errorf("worker %s has been removed", e.Worker)
	}
	return record.Unavailable.Errorf("worker %s is away: try again when 'reeve worker ls' shows it ready", e.Worker)
}
