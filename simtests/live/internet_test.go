//go:build live && linux

package live

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"
)

// fakeInternet has one handler on loopback answer for every HTTPS host. The world takes it for the user's own proxy.
func (w *world) fakeInternet(handler http.Handler) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	w.must(err)
	validity := x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), BasicConstraintsValid: true}
	authority := validity
	authority.Subject = pkix.Name{CommonName: "The live suite"}
	authority.IsCA = true
	authority.KeyUsage = x509.KeyUsageCertSign
	authority.SubjectKeyId = []byte("live")
	root, err := x509.CreateCertificate(rand.Reader, &authority, &authority, key.Public(), key)
	w.must(err)
	w.write(w.home("authority.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root})))

	hosts := httptest.NewUnstartedServer(handler)
	hosts.Config.ErrorLog = log.New(io.Discard, "", 0) // providers are ended in the middle of handshakes
	hosts.TLS = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := validity
		leaf.Subject = pkix.Name{CommonName: hello.ServerName}
		leaf.DNSNames = []string{hello.ServerName}
		signed, err := x509.CreateCertificate(rand.Reader, &leaf, &authority, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
	}}
	hosts.StartTLS()
	w.t.Cleanup(hosts.Close)
	proxy := httptest.NewServer(tunnelTo(hosts.Listener.Addr().String()))
	w.t.Cleanup(proxy.Close)
	w.env = append(w.env, "HTTPS_PROXY="+proxy.URL, "SSL_CERT_FILE="+w.home("authority.pem"), "NODE_EXTRA_CA_CERTS="+w.home("authority.pem"))
}

// tunnelTo answers every CONNECT with the one address.
func tunnelTo(address string) http.HandlerFunc {
	return func(reply http.ResponseWriter, r *http.Request) {
		far, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", address)
		if err != nil {
			http.Error(reply, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(reply).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		go func() {
			_, _ = io.Copy(far, near) // either end may hang up
			_ = far.Close()
		}()
		if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
			_, _ = io.Copy(near, far)
		}
	}
}
