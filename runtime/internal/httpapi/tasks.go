package httpapi

import (
	"context"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
)

func (s *server) taskRoutes() {
	delegate := s.operation("POST /v1/threads/{id}/tasks", "delegate", "Delegate a task to a new child thread; its result wakes this one")
	delegate.DefaultStatus = http.StatusCreated
	route(s, delegate, s.delegate)
	route(s, s.operation("GET /v1/threads/{id}/tasks", "list-tasks", "List the tasks that a thread has delegated"), listOwned(s, s.Store.Tasks))
}

type delegateInput struct {
	Addressed
	Keyed
	Body record.Delegate
}

func (s *server) delegate(ctx context.Context, in *delegateInput) (*output[record.Task], error) {
	parent, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	reply, err := s.Once(parent.ID+"/tasks", in.Key, in.Body, func(idempotency command.Idempotency) (command.Reply, error) {
		return s.Delegate(parent, in.Body, command.Command{Caller: personOf(ctx), Idempotency: idempotency})
	})
	if err != nil {
		return nil, err
	}
	return give(awaitClosed[record.Task](ctx, s, record.KindTask, reply.ID, clerk.TaskWait(in.Body.WaitSeconds)))
}
