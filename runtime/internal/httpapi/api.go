// Package httpapi serves Reeve over HTTP: commands go to the ledger, and
// everything that is read comes from the store.
//
// It owns routes and status codes, and decides nothing about a record.
package httpapi

import (
	"crypto/subtle"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/clerk"
	"github.com/reeve-runtime/reeve/runtime/internal/metrics"
	"github.com/reeve-runtime/reeve/runtime/internal/web"
)

// bodyTimeout is how long a client may take to send a request's body.
const bodyTimeout = 30 * time.Second

// Config is what the API serves.
type Config struct {
	*clerk.Clerk
	Operator Operator
	Metrics  *metrics.Metrics
	Scrape   http.Handler

	Listen, PublicURL string // each names a host that is accepted
	DataDir           string
	Token             string
	Version           string
	Heartbeat         time.Duration
	MaxBodyBytes      int64
}

type server struct {
	Config
	api       huma.API
	streams   atomic.Int64
	backingUp sync.Mutex
}

// New returns the handler for every route.
func New(config Config) http.Handler {
	s := &server{Config: config}
	mux := http.NewServeMux()
	s.api = humago.New(mux, s.humaConfig())
	s.api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) { next(jsonContext{ctx}) })
	s.threadRoutes()
	s.taskRoutes()
	s.recordRoutes()
	s.requestRoutes()
	s.trustRoutes()
	s.streamRoute()
	s.operatorRoutes(mux)
	s.lifecycleRoutes()
	s.signInRoutes()
	s.markdownRoute()
	for _, unused := range []string{"ErrorModel", "ErrorDetail"} {
		delete(s.api.OpenAPI().Components.Schemas.Map(), unused)
	}

	web.Register(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.writeProblem(w, record.NotFound.Errorf("there is no route %s %s: /openapi.json lists them", r.Method, r.URL.EscapedPath()))
	})
	return s.ownHostOnly(s.guard(gzipped(mux)))
}

func (s *server) humaConfig() huma.Config {
	config := huma.DefaultConfig("Reeve", s.Version)
	config.Info.Description = "Runs coding agents under a supervision tree. A reply is sent only once its change is durable."
	// The docs page would load scripts from elsewhere, and the hooks add a field to every record.
	config.DocsPath = ""
	config.SchemasPath = ""
	config.CreateHooks = nil
	config.RejectUnknownQueryParameters = true
	config.Transformers = []huma.Transformer{asProblem}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	return config
}

// guard asks for the token on everything under /v1, known route or not.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		authorized := subtle.ConstantTimeCompare([]byte(bearerToken(r)), []byte(s.Token)) == 1
		if strings.HasPrefix(r.URL.Path, "/v1") && !authorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.writeProblem(w, record.Unauthorized.Errorf(
				"the token is missing or wrong: send the contents of the data directory's token file as \"Authorization: Bearer TOKEN\""))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// bearerToken returns "" if the request has none. No token is empty.
func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

// operation describes a route, given as "METHOD /path".
func (s *server) operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary,
		MaxBodyBytes: s.MaxBodyBytes, BodyReadTimeout: bodyTimeout,
		Responses: map[string]*huma.Response{"default": s.response("A refusal, which changed nothing", problemType, apiProblem{})},
	}
}

func (s *server) response(description, contentType string, body any) *huma.Response {
	schema := s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeOf(body), true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}
}
