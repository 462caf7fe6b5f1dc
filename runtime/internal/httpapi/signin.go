package httpapi

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	signInPath    = "/sign-in"
	browserPrefix = "browser-"

	codeLife = 2 * time.Minute
	// maxCodes is how many codes are kept. One more displaces the oldest.
	maxCodes = 16
	// maxSignInBytes bounds the one body that is read from a client that has no token.
	maxSignInBytes = 1 << 10
)

// codes are the latest sign-in codes, oldest first. They do not outlive the daemon.
type codes struct {
	mu     sync.Mutex
	issued []record.SignIn // one that is used has expired
}

func (c *codes) issue() record.SignIn {
	c.mu.Lock()
	defer c.mu.Unlock()
	// UTC drops the monotonic clock, which stands still while the machine sleeps.
	issued := record.SignIn{Code: rand.Text(), ExpiresAt: time.Now().Add(codeLife).UTC()}
	c.issued = append(c.issued[max(len(c.issued)-maxCodes+1, 0):], issued)
	return issued
}

func (c *codes) redeem(code string) (known, valid bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.issued, func(issued record.SignIn) bool {
		return subtle.ConstantTimeCompare([]byte(issued.Code), []byte(code)) == 1
	})
	if i < 0 {
		return false, false
	}
	valid = time.Now().Before(c.issued[i].ExpiresAt)
	c.issued[i].ExpiresAt = time.Time{}
	return true, valid
}

// needsNoQuotes matches a word that every shell takes as it is.
var needsNoQuotes = regexp.MustCompile(`^[\w/.:-]+$`)

// codeRefusal says how to get a link from this very daemon, which may be the demo's. Only one who has had a link learns its directory.
func (s *server) codeRefusal(known bool) error {
	problem := &record.Problem{Code: record.Unauthorized, Detail: "this link has been used or has expired"}
	if known {
		dir := s.DataDir
		if !needsNoQuotes.MatchString(dir) {
			dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
		}
		problem.Remedy = "reeve --data " + dir + " open"
	}
	return problem
}

type signInInput struct {
	Body struct {
		Code string `json:"code"`
	}
}

func (s *server) signInRoutes() {
	var pending codes
	issue := s.operation("POST /v1/sign-in-codes", "create-sign-in-code", "Make a code that signs one browser in")
	issue.DefaultStatus = http.StatusCreated
	route(s, issue, func(context.Context, *struct{}) (*output[record.SignIn], error) {
		issued := pending.issue()
		issued.PublicURL = s.PublicURL
		return give(issued, nil)
	})

	redeem := s.operation("POST "+signInPath, "sign-in", "Trade a sign-in code for a token of the browser's own")
	redeem.Security = []map[string][]string{{}}
	redeem.MaxBodyBytes = maxSignInBytes
	route(s, redeem, func(ctx context.Context, in *signInInput) (*secretOutput, error) {
		known, valid := pending.redeem(in.Body.Code)
		if !valid {
			return nil, s.codeRefusal(known)
		}
		return s.signIn(holderOf(ctx).Name)
	})
}

// signIn takes back the token that the browser had, if it had one, so that they do not pile up.
func (s *server) signIn(earlier string) (*secretOutput, error) {
	if strings.HasPrefix(earlier, browserPrefix) {
		if err := s.revokeToken(earlier); err != nil && !errors.Is(err, record.NotFound) {
			return nil, err
		}
	}
	return s.createToken(record.CreateToken{Name: browserPrefix + strings.ToLower(rand.Text()[:6]), Scope: record.ScopeAdmin})
}
