package carrier

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

const joinScheme = "reeve-worker"

// Join is all that a worker needs to reach its daemon, to know it, and to be let in.
type Join struct {
	Address      string
	Pin          string
	Name, Secret string
}

func (j Join) String() string {
	return (&url.URL{Scheme: joinScheme, User: url.UserPassword(j.Name, j.Secret), Host: j.Address, Path: "/" + j.Pin}).String()
}

// ParseJoin takes one as people paste or save it: in quotes, or broken into lines. No error quotes it.
func ParseJoin(text string) (Join, error) {
	if strings.ContainsRune(text, 0) {
		return Join{}, errors.New("the join string is in UTF-16: save it as UTF-8")
	}
	text = strings.Trim(strings.Join(strings.Fields(strings.TrimPrefix(text, "\ufeff")), ""), "\"'`\u2018\u2019\u201c\u201d")
	if !strings.HasPrefix(text, joinScheme+"://") {
		return Join{}, errors.New("that is no join string: one begins with " + joinScheme + "://, and 'reeve worker add NAME' prints it")
	}
	damaged := errors.New("the join string is cut short or altered: copy all of it, and nothing else")
	u, err := url.Parse(text)
	if err != nil {
		return Join{}, damaged
	}
	j := Join{Address: u.Host, Pin: strings.TrimPrefix(u.Path, "/"), Name: u.User.Username()}
	j.Secret, _ = u.User.Password()
	pin, pinErr := hex.DecodeString(j.Pin)
	host, port, _ := net.SplitHostPort(j.Address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	isPin := pinErr == nil && len(pin) == sha256.Size && hex.EncodeToString(pin) == j.Pin
	if !isPin || host == "" || portErr != nil || number == 0 || j.Secret == "" || record.CheckWorkerName(j.Name) != nil || j.String() != text {
		return Join{}, damaged
	}
	return j, nil
}

// PinOf names a certificate's key.
func PinOf(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return hex.EncodeToString(sum[:])
}

// ErrWrongKey says that whatever has answered is not the daemon that made the join string.
var ErrWrongKey = errors.New("its key is not the one in the join string")

// TLS accepts the pinned key, and no other.
func (j Join) TLS() *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, //nolint:gosec // the pin stands for an authority and a name
		VerifyConnection: func(state tls.ConnectionState) error {
			if PinOf(state.PeerCertificates[0]) != j.Pin {
				return ErrWrongKey
			}
			return nil
		},
	}
}
