package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listen(t *testing.T) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// say sends all at once, and returns all that comes back.
func say(listener net.Listener, text string) string {
	conn := must(net.Dial("tcp", listener.Addr().String()))
	defer conn.Close()
	must(io.WriteString(conn, text))
	reply, _ := io.ReadAll(conn) // a refusal may reset it
	return string(reply)
}

const get = "GET /a?b;c HTTP/1.0\r\n\r\n"

func TestOnlyAnAdmittedHostIsReached(t *testing.T) {
	var visits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, "greetings ", url.QueryEscape(r.URL.RawQuery), len(r.Header.Values("Proxy-Authorization"))) //nolint:gosec // escaped, and no page
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	for _, admits := range []bool{false, true} {
		p := New(func(_ context.Context, asked string) bool { return admits && asked == host })
		proxy, port := listen(t), listen(t)
		go p.Serve(proxy)
		go p.Forward(port, host)
		for _, reply := range []string{
			say(proxy, "GET "+server.URL+"/a?b;c HTTP/1.0\r\nHost: elsewhere\r\nProxy-Authorization: a\r\n\r\n"),
			say(proxy, "CONNECT "+host+" HTTP/1.0\r\n\r\n"+get),
			say(port, get),
		} {
			if strings.Contains(reply, "greetings b%3Bc0") != admits {
				t.Errorf("admitted %t, it got %q", admits, reply)
			}
		}
		for _, request := range []string{"GET / HTTP/1.0\r\nHost: " + host, "GET ftp://" + "127.0.0.1/ HTTP/1.0", "CONNECT *.example:80 HTTP/1.0"} {
			if reply := say(proxy, request+"\r\n\r\n"); !strings.Contains(reply, " 400 ") {
				t.Errorf("%q got %q", request, reply)
			}
		}
	}
	if visits.Load() != 3 {
		t.Errorf("the server had %d visits", visits.Load())
	}
}

func TestANameDoesNotLeadToThisMachine(t *testing.T) {
	for address, want := range map[string]error{
		"127.0.0.9:80": errLocalAddress, "[::1]:80": errLocalAddress, "[::ffff:127.0.0.1]:80": errLocalAddress, "0.0.0.0:80": errLocalAddress,
		"169.254.1.1:80": errLocalAddress, "192.0.2.1:80": nil, "10.0.0.1:80": nil,
	} {
		if got := checkResolved(address); !errors.Is(got, want) {
			t.Errorf("%s gave %v", address, got)
		}
	}
}

func TestTheWayOutIsThroughTheDaemonsOwnProxy(t *testing.T) {
	upstream := listen(t)
	upstreamOf = http.ProxyURL(&url.URL{Scheme: "http", Host: upstream.Addr().String(), User: url.UserPassword("a", "b")})
	defer func() { upstreamOf = http.ProxyFromEnvironment }()
	go func() {
		for conn, err := upstream.Accept(); err == nil; conn, err = upstream.Accept() {
			r := must(http.ReadRequest(bufio.NewReader(conn)))
			fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n\r\n%s %s %s", r.Method, r.Host, r.Header.Get("Proxy-Authorization"))
			_ = conn.Close()
		}
	}()
	proxy := listen(t)
	go New(func(context.Context, string) bool { return true }).Serve(proxy)
	for request, want := range map[string]string{
		"CONNECT a.invalid:443": "CONNECT a.invalid:443 Basic YTpi", "GET http://a.invalid/": "GET a.invalid Basic YTpi",
	} {
		if reply := say(proxy, request+" HTTP/1.0\r\n\r\n"); !strings.HasSuffix(reply, want) {
			t.Errorf("%s got %q", request, reply)
		}
	}
}

func TestANameDoesNotLeadToAnyOwnAddress(t *testing.T) {
	ownAddresses = func() ([]net.Addr, error) { return []net.Addr{&net.IPNet{IP: net.ParseIP("10.0.0.2")}}, nil }
	defer func() { ownAddresses = net.InterfaceAddrs }()
	if got := checkResolved("10.0.0.2:80"); !errors.Is(got, errLocalAddress) {
		t.Errorf("got %v", got)
	}
}

func TestAPortLeadsToAServerThatHasOnlyIPv6(t *testing.T) {
	server, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6")
	}
	defer server.Close()
	go func() {
		_ = (&http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: headerTimeout}).Serve(server)
	}()
	port := listen(t)
	go New(func(context.Context, string) bool { return true }).Forward(port, strings.Replace(server.Addr().String(), "[::1]", "127.0.0.1", 1))
	if reply := say(port, get); !strings.Contains(reply, " 404 ") {
		t.Errorf("it got %q", reply)
	}
}
