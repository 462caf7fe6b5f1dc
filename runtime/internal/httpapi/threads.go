package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

func (s *server) threadRoutes() {
	create := s.operation("POST /v1/threads", "create-thread", "Create a thread")
	create.DefaultStatus = http.StatusCreated
	route(s, create, s.createThread)

	remove := s.operation("DELETE /v1/threads/{id}", "delete-thread", "Delete an idle top-level thread, with its family's history")
	remove.DefaultStatus = http.StatusNoContent
	remove.Responses["200"] = s.response("With report, what is left on the disk", "application/json", record.Deletion{})
	route(s, remove, s.deleteThread)

	route(s, s.operation("GET /v1/threads", "list-threads", "List threads"), s.listThreads)
	route(s, s.operation("GET /v1/threads/{id}", "get-thread", "Get one thread"),
		func(_ context.Context, in *Addressed) (*output[record.Thread], error) { return give(s.Thread(in.ID)) })
	route(s, s.operation("PATCH /v1/threads/{id}", "update-thread", "Change, settle, snooze or archive a thread"), s.updateThread)
	route(s, needing(record.ScopeAnswer, s.operation("POST /v1/threads/{id}/stop", "stop-thread", "Stop all of a thread's work, cancel its queue and close its session")), s.stopThread)
	route(s, s.operation("POST /v1/threads/{id}/resume", "resume", "Start a thread's held queue"), s.resume)
	route(s, needing(record.ScopeAnswer, s.operation("POST /v1/threads/{id}/read", "mark-read", "Say that a person has looked at a thread")), s.markRead)
	route(s, s.operation("GET /v1/threads/{id}/tree", "get-tree", "Get all that is live in and beneath a thread, and recent history"), s.tree)
	route(s, s.operation("GET /v1/threads/{id}/runs", "list-runs", "List a thread's runs"), listOwned(s, s.Store.Runs))
	route(s, s.operation("GET /v1/threads/{id}/items", "list-items", "List a thread's timeline"), listOwned(s, s.Store.Items))
}

// threadFilter returns the id of the thread that a query names, or "" if it names none.
func (s *server) threadFilter(id string) (string, error) {
	if id == "" {
		return "", nil
	}
	thread, err := s.Thread(id)
	return thread.ID, err
}

type createInput struct {
	Keyed
	Body record.CreateThread
}

func (s *server) createThread(ctx context.Context, in *createInput) (*output[record.Thread], error) {
	reply, err := s.Once("threads", in.Key, in.Body, func(idempotency command.Idempotency) (command.Reply, error) {
		return s.CreateThread(in.Body, command.Command{Caller: personOf(ctx), Idempotency: idempotency})
	})
	if err != nil {
		return nil, err
	}
	return give(s.Thread(reply.ID))
}

type markReadInput struct {
	Addressed
	Body *record.MarkRead
}

func (s *server) markRead(ctx context.Context, in *markReadInput) (*output[record.Thread], error) {
	read := orZero(in.Body)
	return give(desk.Apply[record.Thread](s.Desk, record.KindThread, in.ID, command.Command{Caller: personOf(ctx), Intent: read}))
}

// threadPatch is an UpdateThread in which a null snoozed_until differs from an absent one.
type threadPatch record.UpdateThread

func (p *threadPatch) UnmarshalJSON(data []byte) error {
	var snooze struct {
		Until json.RawMessage `json:"snoozed_until"`
	}
	if err := json.Unmarshal(data, &snooze); err != nil {
		return err
	}
	err := json.Unmarshal(data, (*record.UpdateThread)(p))
	if string(snooze.Until) == "null" {
		p.SnoozedUntil = new(time.Time)
	}
	return err
}

type updateInput struct {
	Addressed
	Body threadPatch
}

func (s *server) updateThread(ctx context.Context, in *updateInput) (*output[record.Thread], error) {
	return give(s.UpdateThread(in.ID, record.UpdateThread(in.Body), command.Command{Caller: personOf(ctx)}))
}

type stopInput struct {
	Addressed
	All bool `query:"all" doc:"Also end what a person has begun on the threads beneath."`
}

func (s *server) stopThread(ctx context.Context, in *stopInput) (*output[record.Thread], error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	stop := command.Stop{ID: thread.ID, All: in.All}
	return give(desk.Apply[record.Thread](s.Desk, record.KindThread, thread.ID, command.Command{Caller: personOf(ctx), Intent: stop}))
}

func (s *server) resume(ctx context.Context, in *Addressed) (*output[record.Thread], error) {
	return give(desk.Apply[record.Thread](s.Desk, record.KindThread, in.ID, command.Command{Caller: personOf(ctx), Intent: command.Resume{}}))
}

type deleteInput struct {
	Addressed
	Report bool `query:"report" doc:"Reply with the worktrees that were kept."`
}

type deleteOutput struct {
	Status int
	Body   *record.Deletion
}

func (s *server) deleteThread(ctx context.Context, in *deleteInput) (*deleteOutput, error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	left, err := s.Chores.DeleteThread(thread, command.DeleteThread{}, personOf(ctx))
	if in.Report {
		return &deleteOutput{Status: http.StatusOK, Body: &left}, err
	}
	return &deleteOutput{Status: http.StatusNoContent}, err
}

func (s *server) tree(_ context.Context, in *Addressed) (*output[record.State], error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	state, _, err := s.Store.Snapshot(thread.ID)
	return give(state, err)
}

type ownedInput struct {
	Addressed
	Paged
}

func listOwned[R any](s *server, list func(string, persistence.Range) (record.Page[R], error)) func(context.Context, *ownedInput) (*output[record.Page[R]], error) {
	return func(_ context.Context, in *ownedInput) (*output[record.Page[R]], error) {
		thread, err := s.Thread(in.ID)
		if err != nil {
			return nil, err
		}
		return page(s, in.Paged, func(r persistence.Range) (record.Page[R], error) { return list(thread.ID, r) })
	}
}
