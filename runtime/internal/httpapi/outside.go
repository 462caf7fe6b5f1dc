package httpapi

import (
	"context"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
	"github.com/reeve-runtime/reeve/runtime/internal/tools"
)

func (s *server) outsideRoutes() {
	route(s, s.operation("POST /v1/threads/{id}/handoff", "hand-off", "Give an idle thread to its provider's own terminal"), s.handOff)
	route(s, needing(record.ScopeAdmin, s.operation("GET /v1/threads/{id}/presence", "be-present", "Keep a thread outside while this is open; it replies once the thread is back")), s.bePresent)
	route(s, s.operation("POST /v1/threads/{id}/take-back", "take-back", "End a thread's time outside"), s.takeBack)
	route(s, s.operation("GET /v1/tools", "list-tools", "List the tools of an agent that runs outside Reeve"),
		func(context.Context, *struct{}) (*output[record.Page[record.Tool]], error) {
			return giveAll(tools.ListForOutside(), nil)
		})
	route(s, s.operation("POST /v1/threads/{id}/tools/{name}", "call-tool", "Call one of them, as the thread's outside agent"), s.callTool)
}

func (s *server) handOff(ctx context.Context, in *Addressed) (*output[record.Handoff], error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	return give(s.HandOff(ctx, thread, personOf(ctx)))
}

func (s *server) bePresent(ctx context.Context, in *Addressed) (*output[record.Thread], error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	return give(s.BePresent(ctx, thread))
}

func (s *server) takeBack(ctx context.Context, in *Addressed) (*output[record.Thread], error) {
	return give(desk.Apply[record.Thread](s.Desk, record.KindThread, in.ID, command.Command{Caller: personOf(ctx), Intent: command.TakeBack{}}))
}

type toolInput struct {
	Addressed
	Keyed
	Name string          `path:"name"`
	Body json.RawMessage `doc:"The tool's arguments."`
}

func (s *server) callTool(ctx context.Context, in *toolInput) (*output[record.ToolResult], error) {
	thread, err := s.Thread(in.ID)
	if err != nil {
		return nil, err
	}
	return give(s.Tools.CallFromOutside(ctx, thread, in.Name, in.Key, in.Body))
}
