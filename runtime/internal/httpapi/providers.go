package httpapi

import (
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Listing models or conversations may start a provider, and so needs admin.
func (s *server) providerRoutes() {
	route(s, s.operation("GET /v1/providers", "list-providers", "List the providers"),
		func(_ context.Context, in *WorkerQuery) (*output[record.Page[record.Provider]], error) {
			return giveAll(s.Fleet.Providers(in.Worker))
		})
	route(s, needing(record.ScopeAdmin, s.operation("GET /v1/providers/{name}/models", "list-models", "Ask a provider for its models")), s.models)
	route(s, needing(record.ScopeAdmin, s.operation("GET /v1/conversations", "list-conversations", "List the conversations that providers have for a directory")), s.conversations)
}

// WorkerQuery is exported only so that huma looks into it.
type WorkerQuery struct {
	Worker string `query:"worker" doc:"Without it, the daemon's own machine."`
}

type modelsInput struct {
	WorkerQuery
	Name string `path:"name"`
}

func (s *server) models(ctx context.Context, in *modelsInput) (*output[record.Page[record.Model]], error) {
	return giveAll(s.Fleet.Models(ctx, in.Worker, in.Name))
}

type conversationsInput struct {
	WorkerQuery
	Cwd      string `query:"cwd" required:"true"`
	Provider string `query:"provider" doc:"Without it, those of every tested provider that is installed."`
}

func (s *server) conversations(ctx context.Context, in *conversationsInput) (*output[record.Conversations], error) {
	return give(s.Conversations(ctx, in.Worker, in.Provider, in.Cwd))
}
