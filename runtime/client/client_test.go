package client

import (
	"net/http"
	"testing"
)

func TestTheTokenMeetsAProxyOnlyUnderTLS(t *testing.T) {
	for address, want := range map[string]bool{"http://reeve.example:7373": false, "https://reeve.example": true} {
		if got := New(address, "token").http.Transport.(*http.Transport).Proxy != nil; got != want {
			t.Errorf("%s uses a proxy: %t", address, got)
		}
	}
}
