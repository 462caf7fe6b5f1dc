package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/linkio"
)

// This file carries a job over a stream. The daemon writes an Opening, the job and any input. The
// worker writes its output and notes, each of which the daemon confirms, and then its outcome and result.

// These are in bytes.
const (
	// maxMessage is as much as git may write, for a diff.
	maxMessage = 257 << 20
	// maxResult is for any other result, much of which is stored.
	maxResult = 16 << 20
	maxDetail = 16 << 10
	dataSize  = 32 << 10
)

// Opening is the first thing on a stream. It has one of its groups.
type Opening struct {
	Job, Chore string
	// These are answered by an Opened, and the rest of the stream is a link.
	Launch  *Launch
	Connect string
	// Dismiss says that the worker has been removed. It closes the stream once all its agents are dead.
	Dismiss bool
}

// Opened has the reason if there is no shim to link to.
type Opened struct{ Error string }

// message has one of its groups. With none, it confirms a note, or ends the input.
type message struct {
	Data []byte
	Note *Plan

	IsOver     bool // its result follows
	Code       record.Code
	Detail     string // of its error, if it has one
	Files      []string
	Resolvable bool
}

func readAny[T any](stream io.Reader) (any, error) { return linkio.ReadOne[T](stream, maxMessage) }

func readResult[R any](stream io.Reader) (any, error) {
	if reflect.TypeFor[R]() == reflect.TypeFor[Changes]() {
		return readAny[R](stream)
	}
	return linkio.ReadOne[R](stream, maxResult)
}

// ErrCut says that a stream has ended before its job's outcome.
var ErrCut = errors.New("the worker has not answered")

// Call is the daemon's end. The caller closes the stream, which also ends the call.
func Call(stream io.ReadWriter, kind Kind, job any, with With) (any, error) {
	if errors.Join(linkio.WriteOne(stream, Opening{Job: kind.name, Chore: with.Chore}), linkio.WriteOne(stream, job)) != nil {
		return nil, ErrCut
	}
	if with.In != nil {
		go func() {
			// Whatever cuts the input short, the job finds that it is.
			_, _ = io.CopyBuffer(dataWriter{stream}, with.In, make([]byte, dataSize))
			_ = linkio.WriteOne(stream, message{})
		}()
	}
	for {
		m, err := linkio.ReadOne[message](stream, maxMessage)
		switch {
		case err != nil:
			return nil, unread(err)
		case m.IsOver:
			return readOutcome(stream, kind, m)
		case m.Note != nil && with.Note != nil:
			err = with.Note(*m.Note)
			if err == nil && linkio.WriteOne(stream, message{}) != nil {
				err = ErrCut
			}
		case len(m.Data) > 0 && with.Out != nil:
			_, err = with.Out.Write(m.Data)
		default:
			err = fmt.Errorf("%w: the worker has said what the job does not call for", linkio.ErrForeign)
		}
		if err != nil {
			return nil, err
		}
	}
}

func unread(err error) error {
	if errors.Is(err, linkio.ErrForeign) {
		return err
	}
	return ErrCut
}

// workersCodes are those that a job can be refused with.
var workersCodes = []record.Code{record.Conflict, record.TooLarge, record.Invalid, record.UnknownProvider, record.Unsupported, record.Unavailable}

func readOutcome(stream io.Reader, kind Kind, outcome message) (any, error) {
	result, err := kind.readResult(stream)
	if err != nil {
		return nil, unread(err)
	}
	if _, err := json.Marshal(result); err != nil { // which the store would do, and a failed commit ends the daemon
		return nil, fmt.Errorf("%w: %w", linkio.ErrForeign, err)
	}
	detail := record.Cut(outcome.Detail, maxDetail)
	switch {
	case slices.Contains(workersCodes, outcome.Code):
		err = &record.Problem{Code: outcome.Code, Detail: detail, Files: outcome.Files, Resolvable: outcome.Resolvable}
	case detail != "":
		err = errors.New(detail)
	}
	return result, err
}

// Answer is the worker's end. ctx ends with the stream.
func (l *Local) Answer(ctx context.Context, stream io.ReadWriter, opening Opening) error {
	kind, isKnown := kinds()[opening.Job]
	if !isKnown {
		return fmt.Errorf("there is no job %.100q", opening.Job)
	}
	job, err := kind.readJob(stream)
	if err != nil {
		return err
	}
	note := func(plan Plan) error {
		if err := linkio.WriteOne(stream, message{Note: &plan}); err != nil {
			return err
		}
		_, err := linkio.ReadOne[message](stream, 0)
		return err
	}
	result, err := l.Do(ctx, kind, job, With{Chore: opening.Chore, Note: note, In: &dataReader{stream: stream}, Out: dataWriter{stream}})
	outcome := message{IsOver: true}
	if problem, isRefusal := errors.AsType[*record.Problem](err); isRefusal {
		outcome = message{IsOver: true, Code: problem.Code, Detail: problem.Detail, Files: problem.Files, Resolvable: problem.Resolvable}
	} else if err != nil {
		outcome.Detail = err.Error()
	}
	return errors.Join(linkio.WriteOne(stream, outcome), linkio.WriteOne(stream, result))
}

type dataWriter struct{ stream io.Writer }

func (w dataWriter) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	return len(data), linkio.WriteOne(w.stream, message{Data: data})
}

type dataReader struct {
	stream io.Reader
	rest   []byte
	isOver bool
}

func (r *dataReader) Read(into []byte) (int, error) {
	if len(r.rest) == 0 && !r.isOver {
		m, err := linkio.ReadOne[message](r.stream, 0)
		r.rest = m.Data
		r.isOver = err != nil || len(m.Data) == 0
	}
	if r.isOver {
		return 0, io.EOF
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
