//go:build live && linux

package live

import (
	"net/http"
	"net/http/httptest"
)

// forbiddenProxy returns the URL of a proxy whose every use fails the test.
func (w *world) forbiddenProxy() string {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.t.Errorf("the proxy was asked for %s", r.URL)
		reply.WriteHeader(http.StatusBadRequest)
	}))
	w.t.Cleanup(proxy.Close)
	return proxy.URL
}
