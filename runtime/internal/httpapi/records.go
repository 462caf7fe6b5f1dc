package httpapi

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// maxWait is the longest that a request may wait for a record to close.
const maxWait = time.Hour

// Addressed is the path of one record.
type Addressed struct {
	ID string `path:"id" doc:"The prefix may be left out."`
}

// Keyed is the header of a request that creates.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a request with the same key gives the first one's record."`
}

// Paged is the query of a list.
type Paged struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The next of the page before, or the id of the record to go on from."`
	Order  string `query:"order" enum:"asc,desc" default:"asc" doc:"By creation."`
}

type output[T any] struct{ Body T }

func give[T any](body T, err error) (*output[T], error) { return &output[T]{body}, err }

// giveAll gives a list that has only one page. In JSON, an empty one is [] and not null.
func giveAll[T any](items []T, err error) (*output[record.Page[T]], error) {
	return give(record.Page[T]{Items: append([]T{}, items...)}, err)
}

// orZero is for a body that may be left out.
func orZero[T any](body *T) (value T) {
	if body != nil {
		value = *body
	}
	return value
}

// page gives the page of a list that a query asks for.
func page[R any](s *server, p Paged, list func(persistence.Range) (record.Page[R], error)) (*output[record.Page[R]], error) {
	after, err := persistence.ParseCursor(p.Cursor)
	if record.KindOf(p.Cursor) != "" {
		after, err = s.Store.CursorOf(p.Cursor)
	}
	if err != nil {
		return nil, err
	}
	return give(list(persistence.Range{After: after, Limit: p.Limit, Descending: p.Order == "desc"}))
}

func (s *server) recordRoutes() {
	getRoute[record.Session](s, record.KindSession)
	getRoute[record.Run](s, record.KindRun)
	getRoute[record.Subagent](s, record.KindSubagent)
	getRoute[record.Task](s, record.KindTask)
	getRoute[record.Request](s, record.KindRequest)
	getRoute[record.Item](s, record.KindItem)
	route(s, needing(record.ScopeAnswer, s.operation("POST /v1/runs/{id}/stop", "stop-run", "Stop a run and its subagents")), s.stopRun)
	stopRoute[record.Subagent](s, record.KindSubagent, "Stop a subagent and those beneath it")
	stopRoute[record.Task](s, record.KindTask, "Stop a task and all that was opened for it, or drop its owed result")

	content := s.operation("GET /v1/items/{id}/content", "get-item-content", "Get an item's whole text")
	content.Responses["200"] = s.response("The text", "text/plain", "")
	route(s, content, s.content)
	route(s, s.operation("GET /v1/ids", "list-ids", "Complete the start of an id"), s.ids)
}

func getRoute[R record.Record](s *server, kind record.Kind) {
	type input struct {
		Addressed
		Wait string `query:"wait" example:"30s" doc:"Reply as soon as it is closed, or after this long; an hour at most."`
	}
	op := s.operation(fmt.Sprintf("GET /v1/%ss/{id}", kind.Name()), "get-"+kind.Name(), "Get one "+kind.Name())
	route(s, op, func(ctx context.Context, in *input) (*output[R], error) {
		wait, err := time.ParseDuration(in.Wait)
		if in.Wait != "" && (err != nil || wait < 0 || wait > maxWait) {
			return nil, record.Invalid.Errorf("wait is %q, and must be a duration such as 30s, up to 1h", in.Wait)
		}
		return give(awaitClosed[R](ctx, s, kind, in.ID, wait))
	})
}

// awaitClosed returns a record as soon as it is closed, or as it is when the wait is over.
func awaitClosed[R record.Record](ctx context.Context, s *server, kind record.Kind, id string, wait time.Duration) (R, error) {
	if wait <= 0 {
		return desk.Find[R](s.Desk, kind, id)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return desk.AwaitClosed[R](ctx, s.Desk, kind, id)
}

func stopRoute[R record.Record](s *server, kind record.Kind, summary string) {
	op := needing(record.ScopeAnswer, s.operation(fmt.Sprintf("POST /v1/%ss/{id}/stop", kind.Name()), "stop-"+kind.Name(), summary))
	route(s, op, func(ctx context.Context, in *Addressed) (*output[R], error) {
		return give(desk.Apply[R](s.Desk, kind, in.ID, command.Command{Caller: personOf(ctx), Intent: command.Stop{ID: kind.ID(in.ID)}}))
	})
}

type stopRunInput struct {
	Addressed
	Hold bool `query:"hold" doc:"Hold the prompts that are queued behind it, as a failure would."`
}

func (s *server) stopRun(ctx context.Context, in *stopRunInput) (*output[record.Run], error) {
	stop := command.Stop{ID: record.KindRun.ID(in.ID), Hold: in.Hold}
	return give(desk.Apply[record.Run](s.Desk, record.KindRun, in.ID, command.Command{Caller: personOf(ctx), Intent: stop}))
}

func (s *server) content(_ context.Context, in *Addressed) (*huma.StreamResponse, error) {
	item, err := desk.Find[record.Item](s.Desk, record.KindItem, in.ID)
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", "text/plain; charset=utf-8")
		// With the length declared, a client can tell a failure midway from the end.
		ctx.SetHeader("Content-Length", strconv.Itoa(item.Size))
		for offset := 0; offset < item.Size; {
			text, err := s.Store.Text(item, offset)
			if err != nil {
				s.Logger.Error("reading an item failed", "item", item.ID, "error", err)
			}
			n, err := io.WriteString(ctx.BodyWriter(), text[:min(len(text), item.Size-offset)])
			if n == 0 || err != nil {
				return
			}
			offset += n
		}
	}}, err
}

type idsInput struct {
	Start string `query:"start" doc:"The start of an id, with or without its prefix. A thread's whole name gives that thread alone."`
	Kind  string `query:"kind" enum:"thr,ses,run,sub,tsk,req,itm" doc:"Only ids with this prefix."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (s *server) ids(_ context.Context, in *idsInput) (*output[record.Page[string]], error) {
	matches := record.Page[string]{Items: []string{}}
	if in.Kind == "" || in.Kind == string(record.KindThread) {
		if id, err := s.Store.Named(in.Start); err != nil || id != "" {
			return give(record.Page[string]{Items: []string{id}}, err)
		}
	}
	for _, kind := range record.Kinds() {
		if in.Kind != "" && in.Kind != string(kind) {
			continue
		}
		ids, err := s.Store.IDs(kind.ID(in.Start), in.Limit-len(matches.Items))
		if err != nil {
			return nil, err
		}
		matches.Items = append(matches.Items, ids...)
	}
	return give(matches, nil)
}
