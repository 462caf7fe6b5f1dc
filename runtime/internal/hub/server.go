package hub

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/runtime/internal/carrier"
)

const (
	// maxDialled is how many connections one credential may have at once. All but one are being refused, or have yet to be missed.
	maxDialled = 4
	// stopWait is how long the server has to give up on a connection that takes nothing more.
	stopWait = time.Second
)

// server is the embedded NATS server. Each connection may use two subjects, whose other end is a connection of the daemon's own.
type server struct {
	*natsserver.Server
	hub          *Hub
	secret       string // of the daemon's own connections
	address, pin string // for join strings
	failure      fatalLog
}

// CheckAddress refuses what is not a host and a port. Only one to listen on may lack the host, or have port 0.
func CheckAddress(address string, toListen bool) error {
	host, text, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(text, 10, 16)
	if err != nil || portErr != nil || !toListen && (port == 0 || isEverywhere(host)) {
		example := "laptop.example.com:7374"
		if toListen {
			example = "0.0.0.0:7374"
		}
		return fmt.Errorf("%q is not a host and a port, such as %q", address, example)
	}
	return nil
}

func isEverywhere(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

func newServer(h *Hub) (*server, error) {
	certificate, err := certificateOf(h.Dir)
	if err != nil {
		return nil, err
	}
	s := &server{hub: h, secret: rand.Text(), pin: carrier.PinOf(certificate.Leaf)}
	host, text, _ := net.SplitHostPort(h.Listen) // CheckAddress has passed it
	port, _ := strconv.Atoi(text)
	s.Server, err = natsserver.NewServer(&natsserver.Options{
		Host: host, Port: cmp.Or(port, natsserver.RANDOM_PORT), NoSigs: true, NoSystemAccount: true, NoHeaderSupport: true,
		TLSConfig:         &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate}},
		TLSHandshakeFirst: true, TLSTimeout: link.Silence.Seconds(), AuthTimeout: 2 * link.Silence.Seconds(), CustomClientAuthentication: s,
		MaxConn: 2 * maxDialled * maxWorkers, MaxSubs: 1,
	})
	return s, err
}

func (s *server) start() error {
	s.SetLogger(&s.failure, false, false)
	s.Start()
	bound, isBound := s.Addr().(*net.TCPAddr)
	if !isBound {
		return fmt.Errorf("cannot listen for workers, so change listen under [workers]: %s", s.failure.last)
	}
	host, _, _ := net.SplitHostPort(s.hub.Listen)
	if isEverywhere(host) {
		host, _ = os.Hostname() // without one, a worker says that its join string is altered
	}
	s.address = cmp.Or(s.hub.Advertise, net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	s.hub.Logger.Info("listening for workers", "address", bound.String(), "advertised", s.address)
	return nil
}

func (s *server) stop() {
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.Shutdown()
	}()
	select {
	case <-stopped:
	case <-time.After(stopWait):
	}
}

// Check implements natsserver.Authentication. A worker is told nothing until it returns, so it sends nothing that would be missed.
func (s *server) Check(client natsserver.ClientAuthentication) bool {
	given := client.GetOpts()
	if subtle.ConstantTimeCompare([]byte(given.Token), []byte(s.secret)) == 1 {
		return true
	}
	up, down := carrier.Subjects(given.Username, client.GetID())
	isKnown, err := s.hub.accept(given.Username, hashOf(given.Password), client.GetID())
	if err != nil {
		// A refusal would tell the worker that it has been removed.
		go s.DisconnectClientByID(client.GetID()) //nolint:errcheck // it may have gone
		up, down = "none", "none"
	}
	client.RegisterUser(&natsserver.User{Permissions: &natsserver.Permissions{
		Publish: &natsserver.SubjectPermission{Allow: []string{up}}, Subscribe: &natsserver.SubjectPermission{Allow: []string{down}},
	}})
	return isKnown
}

// dial makes a connection of the daemon's own. Each worker has one, so that a flood fills only its own.
func (s *server) dial() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.Server), nats.Token(s.secret), nats.NoReconnect(),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // what is dropped shows as a gap
}

// fatalLog keeps why the server could not start. All else that it would say is about connections, of which the hub logs what matters.
type fatalLog struct{ last string }

func (l *fatalLog) Fatalf(format string, args ...any) { l.last = fmt.Sprintf(format, args...) }
func (*fatalLog) Noticef(string, ...any)              {}
func (*fatalLog) Warnf(string, ...any)                {}
func (*fatalLog) Errorf(string, ...any)               {}
func (*fatalLog) Debugf(string, ...any)               {}
func (*fatalLog) Tracef(string, ...any)               {}
