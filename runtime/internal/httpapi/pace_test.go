package httpapi

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// oneConnection is a listener that a test's clock can see through.
type oneConnection struct {
	net.Listener
	conn chan net.Conn
}

func (l oneConnection) Accept() (net.Conn, error) {
	if conn, isOpen := <-l.conn; isOpen {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (oneConnection) Close() error { return nil }

// ask sends a request, and returns the client's end of its connection.
func ask(t *testing.T, handler http.Handler, request string) net.Conn {
	client, served := net.Pipe()
	t.Cleanup(func() { _ = client.Close() })
	listener := oneConnection{conn: make(chan net.Conn, 1)}
	listener.conn <- served
	close(listener.conn)
	_ = (&http.Server{Handler: handler, ReadHeaderTimeout: time.Hour}).Serve(listener) // it ends with the listener
	if _, err := io.WriteString(client, request); err != nil {
		t.Fatal(err)
	}
	return client
}

func TestABodyThatNoRouteReadsHasItsTimeToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		reply, _ := io.ReadAll(ask(t, timeBody(http.NotFoundHandler()), "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\nx"))
		if took := time.Since(began); took != bodyTimeout || !bytes.Contains(reply, []byte("404")) {
			t.Errorf("it was closed after %s, with %q", took, reply)
		}
	})
}

func TestALargeReplyWaitsOnTheDiskAndNotForEver(t *testing.T) {
	for wait, isWhole := range map[time.Duration]bool{stallLimit - time.Second: true, stallLimit + time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			s, large, written := &server{Config: Config{DataDir: t.TempDir()}}, strings.Repeat("x", 2*maxHeld), false
			client := ask(t, s.paced(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, large)
				written = true
				_, _ = io.WriteString(w, "the end")
			})), "GET / HTTP/1.0\r\n\r\n")
			if synctest.Wait(); !written {
				t.Error("the handler is held up, with its reply")
			}
			time.Sleep(wait)
			reply, _ := io.ReadAll(client)
			if left, _ := os.ReadDir(s.DataDir); bytes.HasSuffix(reply, []byte(large+"the end")) != isWhole || len(left) > 0 {
				t.Errorf("after %s the client got %d bytes, and %v is left", wait, len(reply), left)
			}
		})
	}
}
