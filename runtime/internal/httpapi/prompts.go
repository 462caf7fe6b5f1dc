package httpapi

import (
	"context"
	"encoding/base64"
	"mime"
	"net/http"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

func (s *server) promptRoutes() {
	send := s.operation("POST /v1/threads/{id}/runs", "send", "Send a prompt")
	send.DefaultStatus = http.StatusCreated
	send.MaxBodyBytes += int64(base64.StdEncoding.EncodedLen(record.MaxAttachedBytes))
	send.Responses["200"] = s.response("The running run, which the prompt was steered into", "application/json", record.Run{})
	route(s, send, s.send)

	compact := s.operation("POST /v1/threads/{id}/compact", "compact", "Queue a run that replaces the conversation with a summary")
	compact.DefaultStatus = http.StatusCreated
	route(s, compact, s.compact)

	attachment := s.operation("GET /v1/runs/{id}/attachments/{index}", "get-attachment", "Get the content of one of a run's attachments")
	attachment.Responses["200"] = s.response("The content", "application/octet-stream", "")
	route(s, attachment, s.attachment)
}

type sendInput struct {
	Addressed
	Keyed
	Body record.Send
}

type runOutput struct {
	Status int
	Body   record.Run
}

func (s *server) send(ctx context.Context, in *sendInput) (*runOutput, error) {
	if int64(len(in.Body.Prompt)) >= s.MaxBodyBytes { // the rest of this route's limit is for attachments
		return nil, record.TooLarge.Errorf("the prompt does not fit in max_body_bytes, which is %d", s.MaxBodyBytes)
	}
	return s.queue(ctx, in.ID, in.Key, in.Body, func(thread record.Thread, cmd command.Command) (command.Reply, error) {
		return s.Send(thread, in.Body, cmd)
	})
}

type compactInput struct {
	Addressed
	Keyed
	Body *record.Compact
}

func (s *server) compact(ctx context.Context, in *compactInput) (*runOutput, error) {
	body := orZero(in.Body)
	return s.queue(ctx, in.ID, in.Key, body, func(thread record.Thread, cmd command.Command) (command.Reply, error) {
		return s.Compact(thread, body, cmd)
	})
}

// queue carries out, once for each key, a command that gives a run.
func (s *server) queue(ctx context.Context, id, key string, body any, do func(record.Thread, command.Command) (command.Reply, error)) (*runOutput, error) {
	thread, err := s.Thread(id)
	if err != nil {
		return nil, err
	}
	reply, err := s.Once(thread.ID, key, body, func(idempotency command.Idempotency) (command.Reply, error) {
		return do(thread, command.Command{Caller: personOf(ctx), Idempotency: idempotency})
	})
	if err != nil {
		return nil, err
	}
	out := &runOutput{Status: http.StatusOK}
	if reply.Created {
		out.Status = http.StatusCreated
	}
	out.Body, err = desk.Find[record.Run](s.Desk, record.KindRun, reply.ID)
	return out, err
}

type attachmentInput struct {
	Addressed
	Index int `path:"index" minimum:"0" doc:"Its place among the run's attachments, from 0."`
}

type attachmentOutput struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *server) attachment(_ context.Context, in *attachmentInput) (*attachmentOutput, error) {
	run, err := desk.Find[record.Run](s.Desk, record.KindRun, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Index >= len(run.Attachments) {
		return nil, record.NotFound.Errorf("run %s has %d attachments", run.ID, len(run.Attachments))
	}
	described := run.Attachments[in.Index]
	out := &attachmentOutput{Type: described.MediaType, Disposition: mime.FormatMediaType("attachment", map[string]string{"filename": described.Name})}
	out.Body, err = s.Store.Attachment(run.ID, in.Index)
	return out, err
}
