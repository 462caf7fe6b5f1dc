package mcp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Tokens signs the ids of sessions. Nothing is kept for each one: a token is good
// for as long as the session that it names is open, and this daemon lives.
type Tokens struct{ key []byte }

// NewTokens returns a signer with a new key.
func NewTokens() Tokens { return Tokens{key: []byte(rand.Text())} }

// For returns a session's token.
func (t Tokens) For(session string) string {
	mac := hmac.New(sha256.New, t.key)
	mac.Write([]byte(session))
	return session + "." + hex.EncodeToString(mac.Sum(nil))
}

func (t Tokens) sessionOf(token string) (session string, genuine bool) {
	session, _, _ = strings.Cut(token, ".")
	return session, hmac.Equal([]byte(token), []byte(t.For(session)))
}
