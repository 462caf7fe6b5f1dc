package notify

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server got a %s, referred by %s", r.Method, r.Referer())
	}))
	defer elsewhere.Close()
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusMovedPermanently))
	defer moved.Close()
	if err := (Target{URL: moved.URL + "/secret-topic"}).send(t.Context(), message{}); err == nil || !strings.Contains(err.Error(), "301") {
		t.Errorf("got %v", err)
	}
}
