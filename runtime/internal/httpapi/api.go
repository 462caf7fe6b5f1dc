// Package httpapi serves Reeve over HTTP: commands go to the ledger, and
// everything that is read comes from the store.
//
// It owns routes and status codes, and decides nothing about a record.
package httpapi

import (
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
	"github.com/reeve-runtime/reeve/runtime/internal/tokens"
	"github.com/reeve-runtime/reeve/runtime/internal/tools"
	"github.com/reeve-runtime/reeve/runtime/internal/web"
)

const securityScheme = "token"

// Config is what the API serves.
type Config struct {
	*clerk.Clerk
	Tools    *tools.Server
	Operator Operator
	Tokens   *tokens.Keeper
	Agents   Agents
	Metrics  *metrics.Metrics
	Scrape   http.Handler

	Listen, PublicURL string // each names a host that is accepted
	DataDir           string
	Version           string
	Heartbeat         time.Duration
	MaxBodyBytes      int64
}

type server struct {
	Config
	api     huma.API
	streams atomic.Int64
	aside   atomic.Int64 // bytes of replies that wait on the disk
}

// New returns the handler for every route.
func New(config Config) http.Handler {
	s := &server{Config: config}
	mux := http.NewServeMux()
	s.api = humago.New(mux, s.humaConfig())
	s.api.UseMiddleware(s.checkScope, func(ctx huma.Context, next func(huma.Context)) { next(jsonContext{ctx}) })
	s.threadRoutes()
	s.promptRoutes()
	s.taskRoutes()
	s.providerRoutes()
	s.outsideRoutes()
	s.historyRoutes()
	s.recordRoutes()
	s.requestRoutes()
	s.trustRoutes()
	s.ruleRoutes()
	s.reviewRoutes()
	s.streamRoute()
	s.operatorRoutes(mux)
	s.lifecycleRoutes()
	s.tokenRoutes()
	s.workerRoutes()
	s.signInRoutes()
	s.markdownRoute()
	for _, unused := range []string{"ErrorModel", "ErrorDetail"} {
		delete(s.api.OpenAPI().Components.Schemas.Map(), unused)
	}

	web.Register(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.writeProblem(w, record.NotFound.Errorf("there is no route %s %s: /openapi.json lists them", r.Method, r.URL.EscapedPath()))
	})
	return timeBody(s.ownHostOnly(s.guard(gzipped(s.paced(mux)))))
}

func (s *server) humaConfig() huma.Config {
	config := huma.DefaultConfig("Reeve", s.Version)
	config.Info.Description = "Runs coding agents under a supervision tree. A reply is sent only once its change is durable."
	// The docs page would load scripts from elsewhere, and the hooks add a field to every record.
	config.DocsPath = ""
	config.SchemasPath = ""
	config.CreateHooks = nil
	config.RejectUnknownQueryParameters = true
	config.Transformers = []huma.Transformer{s.asProblem}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{securityScheme: {Type: "http", Scheme: "bearer"}}
	return config
}

// operation describes a route, given as "METHOD /path". Unless it is then given another scope, a GET needs read, and all else admin.
func (s *server) operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	scope := record.ScopeAdmin
	if method == http.MethodGet {
		scope = record.ScopeRead
	}
	return needing(scope, huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary,
		MaxBodyBytes: s.MaxBodyBytes, BodyReadTimeout: bodyTimeout,
		Responses: map[string]*huma.Response{"default": s.response("A refusal, which changed nothing", problemType, apiProblem{})},
	})
}

func (s *server) response(description, contentType string, body any) *huma.Response {
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(body), true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}
}
