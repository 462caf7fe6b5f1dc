package httpapi

import (
	"context"
	"errors"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/persistence"
)

func (s *server) requestRoutes() {
	route(s, s.operation("GET /v1/requests", "list-requests", "List requests"), s.listRequests)
	route(s, needing(record.ScopeAnswer, s.operation("POST /v1/requests/{id}/answer", "answer", "Answer a pending request")), s.answer)
}

// noteSent tells the metrics of the requests in a reply.
func (s *server) noteSent(reply any) {
	switch reply := reply.(type) {
	case *output[record.Request]:
		s.Metrics.Sent(pendingAmong(reply.Body)...)
	case *output[record.Page[record.Request]]:
		s.Metrics.Sent(pendingAmong(reply.Body.Items...)...)
	case *output[record.State]:
		s.Metrics.Sent(pendingAmong(reply.Body.Requests...)...)
	}
}

func pendingAmong(requests ...record.Request) (ids []string) {
	for _, r := range requests {
		if r.Live() {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

type requestsInput struct {
	Paged
	Status string `query:"status" enum:"pending,answered,withdrawn"`
	Thread string `query:"thread" doc:"Only this thread and those beneath it."`
}

func (s *server) listRequests(_ context.Context, in *requestsInput) (*output[record.Page[record.Request]], error) {
	thread, err := s.threadFilter(in.Thread)
	if err != nil {
		return nil, err
	}
	return page(s, in.Paged, func(r persistence.Range) (record.Page[record.Request], error) {
		return s.Store.Requests(thread, record.Status(in.Status), r)
	})
}

type answerInput struct {
	Addressed
	Body record.Verdict
}

func (s *server) answer(ctx context.Context, in *answerInput) (*output[record.Request], error) {
	if holder := holderOf(ctx); in.Body.Always && !holder.Scope.Includes(record.ScopeAdmin) {
		return nil, record.Forbidden.Errorf("the token %s has the scope %s, and adding a rule needs admin: answer without always", holder.Name, holder.Scope)
	}
	request, err := s.Answer(in.ID, in.Body, personOf(ctx))
	if !errors.Is(err, record.RequestClosed) {
		return give(request, err)
	}
	s.Metrics.LateAnswers.Inc()
	how := string(request.Cause)
	if request.Status == record.Answered {
		how = fmt.Sprintf("%s, by %s", request.Decision, request.AnsweredBy)
	}
	return nil, &record.Problem{
		Code:    record.RequestClosed,
		Detail:  fmt.Sprintf("request %s is already %s (%s), so this answer changed nothing", request.ID, request.Status, how),
		Request: &request,
	}
}
