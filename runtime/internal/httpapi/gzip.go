package httpapi

import (
	"net/http"
	"strconv"
	"strings"
)

// minGzipped is the size below which a reply is not worth compressing.
const minGzipped = 1 << 10

// gzipped compresses text and JSON for the clients that accept it. A flush reaches the client at once.
func gzipped(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Vary", "Accept-Encoding")
		if !acceptsGzip(r.Header.Get("Accept-Encoding")) || r.Method == http.MethodHead {
			next.ServeHTTP(w, r)
			return
		}
		reply := &gzipReply{ResponseWriter: w, status: http.StatusOK}
		next.ServeHTTP(reply, r)
		reply.finish()
	})
}

func acceptsGzip(header string) bool {
	for coding := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(header, " ", "")), ",") {
		if name, weight, _ := strings.Cut(coding, ";q="); name == "gzip" {
			q, err := strconv.ParseFloat(weight, 64)
			return err != nil || q > 0
		}
	}
	return false
}

// gzipReply holds the header back until the first write shows whether to compress.
type gzipReply struct {
	http.ResponseWriter
	status int
	begun  bool
	gzip   *compressor // nil unless it compresses
	owed   int         // bytes of a declared length that are still to come
}

func (g *gzipReply) Unwrap() http.ResponseWriter { return g.ResponseWriter }

func (g *gzipReply) WriteHeader(status int) { g.status = status }

func (g *gzipReply) begin(firstWrite int) {
	if g.begun {
		return
	}
	g.begun = true
	header := g.Header()
	g.owed, _ = strconv.Atoi(header.Get("Content-Length")) // most replies declare none
	kind := header.Get("Content-Type")
	textual := strings.HasPrefix(kind, "text/") || strings.Contains(kind, "json")
	if large := max(firstWrite, g.owed) >= minGzipped || kind == "text/event-stream"; textual && large && header.Get("Content-Encoding") == "" {
		header.Set("Content-Encoding", "gzip")
		header.Del("Content-Length")
		g.gzip = &compressor{to: g.ResponseWriter}
	}
	g.ResponseWriter.WriteHeader(g.status)
}

func (g *gzipReply) Write(p []byte) (int, error) {
	g.begin(len(p))
	if g.gzip == nil {
		return g.ResponseWriter.Write(p)
	}
	g.owed -= len(p)
	return g.gzip.Write(p)
}

// FlushError is what an http.ResponseController calls.
func (g *gzipReply) FlushError() error {
	g.begin(0)
	return http.NewResponseController(g.ResponseWriter).Flush()
}

func (g *gzipReply) finish() {
	g.begin(0)
	if g.gzip == nil {
		return
	}
	if g.owed > 0 {
		panic(http.ErrAbortHandler) // without its length, a reply that was cut short would pass for whole
	}
	_ = g.gzip.Close() // it fails only if the client has gone
}
