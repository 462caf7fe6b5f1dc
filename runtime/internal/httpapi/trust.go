package httpapi

import (
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
)

type (
	directoryQuery struct {
		Cwd string `query:"cwd" required:"true" doc:"The absolute path of a directory."`
	}
	trustInput struct {
		Body struct {
			Cwd string `json:"cwd" doc:"The absolute path of a directory."`
		}
	}
	projectsOutput = output[record.Page[record.Project]]
)

func (s *server) trustRoutes() {
	route(s, s.operation("GET /v1/trust", "get-trust", "List a project's own programs for each provider, and what has been decided"),
		func(_ context.Context, in *directoryQuery) (*projectsOutput, error) {
			return giveAll(s.Projects(in.Cwd))
		})
	route(s, s.operation("POST /v1/trust", "trust", "Allow a project's own programs, as they are now"),
		func(ctx context.Context, in *trustInput) (*projectsOutput, error) {
			return giveAll(s.Trust(in.Body.Cwd, personOf(ctx)))
		})
	route(s, s.operation("DELETE /v1/trust", "forget-trust", "Forget every decision about a project"),
		func(_ context.Context, in *directoryQuery) (*struct{}, error) { return nil, s.ForgetTrust(in.Cwd) })
}
