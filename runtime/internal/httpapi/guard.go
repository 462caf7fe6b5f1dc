package httpapi

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/tokens"
)

// This file is who may call, and what.

// Agents tells the connections of the daemon's own agents from a person's.
type Agents interface {
	MadeUnix(conn *net.UnixConn) bool
	MadeTCP(local, remote netip.AddrPort) bool
}

type (
	holderKey     struct{}
	connectionKey struct{}
)

// connection keeps what is known of its maker, which is costly to learn.
type connection struct {
	conn     net.Conn
	once     sync.Once
	isAgents bool
}

// ConnContext is for the http.Server. Without it, each request's maker is looked for afresh.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{conn: conn})
}

func (s *server) isFromAgent(r *http.Request) bool {
	c, known := r.Context().Value(connectionKey{}).(*connection)
	if !known {
		c = &connection{}
	}
	c.once.Do(func() {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		remote, err := netip.ParseAddrPort(r.RemoteAddr)
		if unix, isUnix := c.conn.(*net.UnixConn); isUnix {
			c.isAgents = s.Agents.MadeUnix(unix)
		} else if local != nil && err == nil {
			c.isAgents = s.Agents.MadeTCP(local.AddrPort(), remote)
		}
	})
	return c.isAgents
}

var (
	errNoToken = record.Unauthorized.Errorf(
		"the token is missing, wrong or revoked: send the data directory's token file, or one from 'reeve token create', as \"Authorization: Bearer TOKEN\"")
	errAgent = record.Forbidden.Errorf(
		"this is a process of one of Reeve's own agents, and the API is for people: an agent has Reeve's tools, such as delegate_task and ask_user")
)

// guard asks for a person's token on everything under /v1, known route or not.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		isAPI := strings.HasPrefix(r.URL.Path, "/v1")
		holder, hasToken := s.Tokens.Find(bearerToken(r))
		switch {
		case isAPI && !hasToken:
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.writeProblem(w, errNoToken)
		case (isAPI || r.URL.Path == signInPath) && s.isFromAgent(r):
			s.writeProblem(w, errAgent)
		case hasToken:
			ctx, end := context.WithCancel(context.WithValue(r.Context(), holderKey{}, holder))
			defer end()
			forget := context.AfterFunc(holder.Valid, end)
			defer forget()
			next.ServeHTTP(w, r.WithContext(ctx))
		default:
			next.ServeHTTP(w, r)
		}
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

// holderOf is zero on a route that needs no token, unless one was sent.
func holderOf(ctx context.Context) tokens.Holder {
	holder, _ := ctx.Value(holderKey{}).(tokens.Holder)
	return holder
}

// personOf is who gives a request's command.
func personOf(ctx context.Context) command.Caller { return command.Caller{Token: holderOf(ctx).Name} }

// needing sets a route's scope, which its description then shows.
func needing(scope record.Scope, op huma.Operation) huma.Operation {
	op.Security = []map[string][]string{{securityScheme: {string(scope)}}}
	return op
}

// checkScope comes before a request's body is read.
func (s *server) checkScope(ctx huma.Context, next func(huma.Context)) {
	holder := holderOf(ctx.Context())
	for _, needed := range ctx.Operation().Security[0][securityScheme] {
		if !holder.Scope.Includes(record.Scope(needed)) {
			_, w := humago.Unwrap(ctx)
			s.writeProblem(w, record.Forbidden.Errorf("the token %s has the scope %s, and this needs %s", holder.Name, holder.Scope, needed))
			return
		}
	}
	next(ctx)
}
