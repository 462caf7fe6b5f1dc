// Package web serves the dashboard: files that are the same for everyone, and
// so need no token. The page learns all that it shows from the API.
package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

//go:embed index.html assets
var files embed.FS

// policy lets the page load only its own files, and makes it an error to parse a string as HTML or script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes does not depend on the machine's table, which a browser that refuses to guess would be at the mercy of.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Register adds a route for the page, and one for each of its files.
func Register(mux *http.ServeMux) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		mux.Handle("GET /"+strings.Replace(name, "index.html", "{$}", 1), serve(name))
		return nil
	})
	if err != nil {
		panic(err) // they are part of the program
	}
}

// serve reads a file only once it is asked for, since many a daemon never shows the page.
func serve(name string) http.HandlerFunc {
	load := sync.OnceValues(func() (content []byte, tag string) {
		content, _ = files.ReadFile(name) // it is part of the program
		return content, fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(content))
	})
	return func(w http.ResponseWriter, r *http.Request) {
		content, tag := load()
		header := w.Header()
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = w.Write(content) // it fails only if the client has gone
	}
}
