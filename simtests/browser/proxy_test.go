//go:build live && linux

package browser

import (
	"context"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const events = "/v1/events"

// rule stands between the page and the daemon, which next leads to.
type rule func(w http.ResponseWriter, r *http.Request, next http.Handler)

// proxy is the network between the page and the daemon.
type proxy struct {
	*httptest.Server
	mu    sync.Mutex
	rule  rule
	open  map[*exchange]bool
	calls map[string]int // by path
	bytes map[string]int // of requests' bodies, by path
}

// exchange is a request under way. Once muted it passes nothing more, and stays open.
type exchange struct {
	http.ResponseWriter
	muted atomic.Bool
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) Write(p []byte) (int, error) {
	if e.muted.Load() {
		return len(p), nil
	}
	return e.ResponseWriter.Write(p)
}

// secret matches any token or sign-in code.
var secret = regexp.MustCompile(`[A-Z2-7]{26}`)

// forwardTo has connections of its own. Whenever any test closes a server, the idle ones of the default transport are
// closed, and that fails a request whose reply has no body and has only just come, as a module's does in a reload.
func forwardTo(d *rig.Daemon) http.Handler {
	transport := new(http.Transport)
	d.T.Cleanup(transport.CloseIdleConnections)
	forward := httputil.NewSingleHostReverseProxy(rig.Must(url.Parse(d.URL)))
	forward.Transport = transport
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.ErrorHandler = func(w http.ResponseWriter, r *http.Request, err error) {
		if strings.HasPrefix(r.URL.Path, "/assets/") && r.Context().Err() == nil {
			d.T.Logf("%s did not reach the page: %v", r.URL.Path, err) // which then stays blank, with no exception
		}
		w.WriteHeader(http.StatusBadGateway)
	}
	return forward
}

func newProxy(d *rig.Daemon) *proxy {
	p := &proxy{open: map[*exchange]bool{}, calls: map[string]int{}, bytes: map[string]int{}}
	daemon := forwardTo(d)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if secret.MatchString(r.RequestURI+r.Referer()) || r.Header.Get("Cookie") != "" {
			d.T.Errorf("%s has a token in an address, or a cookie", r.URL.Path)
		}
		e := &exchange{ResponseWriter: w}
		p.mu.Lock()
		rule := p.rule
		p.open[e] = true
		p.calls[r.URL.Path]++
		p.bytes[r.URL.Path] += int(r.ContentLength)
		p.mu.Unlock()
		defer func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			delete(p.open, e)
		}()
		if rule == nil {
			daemon.ServeHTTP(e, r)
		} else {
			rule(e, r, daemon)
		}
	}))
	d.T.Cleanup(func() {
		p.offline()
		p.Close()
	})
	return p
}

// apply sets the rule for new requests. With nil they pass untouched.
func (p *proxy) apply(r rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = r
}

// on makes a rule for the paths that end in this.
func on(suffix string, r rule) rule {
	return func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if strings.HasSuffix(request.URL.Path, suffix) {
			r(w, request, next)
		} else {
			next.ServeHTTP(w, request)
		}
	}
}

// onlyPosts makes a rule that lets every other method pass.
func onlyPosts(r rule) rule {
	return func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if request.Method == http.MethodPost {
			r(w, request, next)
		} else {
			next.ServeHTTP(w, request)
		}
	}
}

func drop(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func swallow(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the client leave
	<-r.Context().Done()
}

// offline closes every socket, and drops new requests until another rule is applied.
func (p *proxy) offline() {
	p.apply(drop)
	p.CloseClientConnections()
}

// mute silences what is open, for good, and closes nothing.
func (p *proxy) mute() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for e := range p.open {
		e.muted.Store(true)
	}
}

func (p *proxy) count(path string) (calls, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls[path], p.bytes[path]
}

func (p *proxy) pathsEndingIn(suffix string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.calls)), func(path string) bool { return !strings.HasSuffix(path, suffix) })
}

// editor passes a reply through a function. A reply that it edits is not compressed, and has no declared length.
type editor struct {
	http.ResponseWriter
	edit func(piece string) string
}

func edited(w http.ResponseWriter, r *http.Request, next http.Handler, edit func(piece string) string) {
	r.Header.Set("Accept-Encoding", "identity")
	next.ServeHTTP(editor{w, edit}, r)
}

func (e editor) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e editor) WriteHeader(status int) {
	e.Header().Del("Content-Length")
	e.ResponseWriter.WriteHeader(status)
}

func (e editor) Write(p []byte) (int, error) {
	_, err := io.WriteString(e.ResponseWriter, e.edit(string(p)))
	return len(p), err
}

// dieHalfway passes half of what a stream sends before it is live, and then ends it.
func dieHalfway(deaths *atomic.Int32) rule {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		ctx, end := context.WithCancel(r.Context())
		defer end()
		held := ""
		edited(w, r.WithContext(ctx), next, func(piece string) string {
			held += piece
			missed, _, complete := strings.Cut(held, "event: live")
			if !complete || ctx.Err() != nil {
				return ""
			}
			deaths.Add(1)
			end()
			return missed[:len(missed)/2]
		})
	}
}

// rewriting replaces text in what the daemon sends.
func rewriting(pairs ...string) rule {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		edited(w, r, next, strings.NewReplacer(pairs...).Replace)
	}
}

// after holds requests back until a channel is closed, or the test is over.
func after(tb testing.TB, release <-chan struct{}) rule {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		select {
		case <-release:
			next.ServeHTTP(w, r)
		case <-tb.Context().Done():
		}
	}
}

// loseReply lets the daemon act, and spoils what it says.
func loseReply(w http.ResponseWriter, r *http.Request, next http.Handler) {
	edited(w, r, next, func(string) string { return "{" })
}
