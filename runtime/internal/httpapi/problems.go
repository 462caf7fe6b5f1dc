package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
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

type humaContext = huma.Context

// jsonContext also reads every body as JSON, whatever curl -d has labelled it.
type jsonContext struct{ humaContext }

func (c jsonContext) Unwrap() huma.Context { return c.humaContext }

func (c jsonContext) Header(name string) string {
	if name == "Content-Type" {
		return "application/json"
	}
	return c.humaContext.Header(name)
}

func (c jsonContext) SetStatus(status int) {
	switch status {
	case http.StatusBadRequest, http.StatusRequestTimeout, http.StatusInternalServerError: // a body that could not be read
		status = statuses[record.Invalid]
	}
	c.humaContext.SetStatus(status)
}

// BodyReader fails at the end of a body that decoding would alter.
func (c jsonContext) BodyReader() io.Reader { return &checkedBody{source: c.humaContext.BodyReader()} }

type checkedBody struct {
	source io.Reader
	read   bytes.Buffer // as bounded as the reading is
}

func (b *checkedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.read.Write(p[:n])
	if errors.Is(err, io.EOF) {
		err = cmp.Or(clerk.CheckEncoding(b.read.Bytes()), err)
	}
	return n, err
}
