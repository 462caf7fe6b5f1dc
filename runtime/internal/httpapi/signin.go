package httpapi

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

const (
	codeLife = 2 * time.Minute
	// maxCodes is how many unused codes are kept. One more displaces the oldest.
	maxCodes = 16
	// maxSignInBytes bounds the one body that is read from a client that has no token.
	maxSignInBytes = 1 << 10
)

// codes are the unused sign-in codes, oldest first. They do not outlive the daemon.
type codes struct {
	mu     sync.Mutex
	unused []record.SignIn
}

func (c *codes) issue() record.SignIn {
	c.mu.Lock()
	defer c.mu.Unlock()
	// UTC drops the monotonic clock, which stands still while the machine sleeps.
	issued := record.SignIn{Code: rand.Text(), ExpiresAt: time.Now().Add(codeLife).UTC()}
	c.unused = append(c.unused[max(len(c.unused)-maxCodes+1, 0):], issued)
	return issued
}

func (c *codes) redeem(code string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.unused, func(issued record.SignIn) bool {
		return subtle.ConstantTimeCompare([]byte(issued.Code), []byte(code)) == 1 && time.Now().Before(issued.ExpiresAt)
	})
	if i >= 0 {
		c.unused = slices.Delete(c.unused, i, i+1)
	}
	return i >= 0
}

type signInInput struct {
	Body struct {
		Code string `json:"code"`
	}
}

type signInOutput struct {
	CacheControl string `header:"Cache-Control"`
	Body         struct {
		Token string `json:"token"`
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

	redeem := s.operation("POST /sign-in", "sign-in", "Trade a sign-in code for the token")
	redeem.Security, redeem.MaxBodyBytes = []map[string][]string{{}}, maxSignInBytes
	route(s, redeem, func(_ context.Context, in *signInInput) (*signInOutput, error) {
		if !pending.redeem(in.Body.Code) {
			return nil, record.Unauthorized.Errorf("this link has been used or has expired: 'reeve open' makes another")
		}
		out := &signInOutput{CacheControl: "no-store"}
		out.Body.Token = s.Token
		return out, nil
	})
}
