package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reeve-runtime/reeve/actors/record"
)

const problemType = "application/problem+json"

var statuses = map[record.Code]int{
	record.Unauthorized:    http.StatusUnauthorized,
	record.Forbidden:       http.StatusForbidden,
	record.ForeignHost:     http.StatusForbidden,
	record.NotFound:        http.StatusNotFound,
	record.RequestClosed:   http.StatusConflict,
	record.ThreadBusy:      http.StatusConflict,
	record.ThreadArchived:  http.StatusConflict,
	record.Conflict:        http.StatusConflict,
	record.TooLarge:        http.StatusRequestEntityTooLarge,
	record.Invalid:         http.StatusUnprocessableEntity,
	record.UnknownProvider: http.StatusUnprocessableEntity,
	record.Unsupported:     http.StatusUnprocessableEntity,
	record.ModeEscalation:  http.StatusUnprocessableEntity,
	record.LimitReached:    http.StatusUnprocessableEntity,
	record.Unavailable:     http.StatusServiceUnavailable,
}

// apiProblem is a record.Problem in the form of RFC 9457.
type apiProblem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	record.Problem
}

func newProblem(p record.Problem) *apiProblem {
	return &apiProblem{Title: http.StatusText(statuses[p.Code]), Status: statuses[p.Code], Problem: p}
}

func (p *apiProblem) GetStatus() int            { return p.Status }
func (p *apiProblem) ContentType(string) string { return problemType }

func (s *server) writeProblem(w http.ResponseWriter, err error) {
	problem := newProblem(s.Problem(err))
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // it fails only if the client has gone
}

// route registers a handler whose errors become problems.
func route[In, Out any](s *server, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, newProblem(s.Problem(err))
		}
		s.noteSent(out)
		return out, nil
	})
}

// asProblem and jsonContext turn huma's own refusals into Reeve's. Replacing
// huma.NewError would do it for every other API in a program that embeds this one.
func (s *server) asProblem(ctx huma.Context, _ string, body any) (any, error) {
	refusal, ok := body.(*huma.ErrorModel)
	switch {
	case !ok:
		return body, nil
	case refusal.Status == http.StatusRequestEntityTooLarge:
		detail := fmt.Sprintf("the body is larger than max_body_bytes, which is %d", s.MaxBodyBytes)
		if ctx.Operation().MaxBodyBytes > s.MaxBodyBytes {
			detail += fmt.Sprintf(", and %d MiB of attachments", record.MaxAttachedBytes>>20)
		}
		return newProblem(record.Problem{Code: record.TooLarge, Detail: detail}), nil
	}
	reasons := make([]string, len(refusal.Errors))
	for i, e := range refusal.Errors {
		reasons[i] = strings.TrimPrefix(e.Location+": "+e.Message, ": ")
	}
	detail := strings.Join(reasons, "; ")
	switch {
	case detail == "":
		detail = refusal.Detail
	case refusal.Status == http.StatusBadRequest:
		detail = "the body is not valid JSON: " + refusal.Errors[0].Message
	}
	return newProblem(record.Problem{Code: record.Invalid, Detail: detail}), nil
}
