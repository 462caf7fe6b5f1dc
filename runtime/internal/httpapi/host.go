package httpapi

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// ownHostOnly refuses a request that was meant for another host. A web page can
// point its own name at this machine, and would then share an origin with the daemon.
func (s *server) ownHostOnly(next http.Handler) http.Handler {
	names := map[string]bool{"localhost": true, hostname(s.Listen): true}
	if public, err := url.Parse(s.PublicURL); err == nil {
		names[hostname(public.Host)] = true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The port says nothing, since a tunnel changes it. No browser leaves the host out.
		if host := hostname(r.Host); host != "" && !names[host] && !isOwnAddress(r, host) {
			s.writeProblem(w, record.ForeignHost.Errorf("this daemon does not answer to %.100q: if that is its name, set public_url", host))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isOwnAddress(r *http.Request, host string) bool {
	address, err := netip.ParseAddr(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (address.IsLoopback() || local != nil && local.IP.Equal(address.AsSlice()))
}

func hostname(hostAndPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostAndPort}).Hostname(), "."))
}
