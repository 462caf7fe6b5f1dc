package record

import (
	"slices"
	"time"
)

// Scope is what a token may do. Each includes those before it.
type Scope string

// The scopes.
const (
	ScopeRead   Scope = "read"   // look at every record
	ScopeAnswer Scope = "answer" // answer requests, and stop work
	ScopeAdmin  Scope = "admin"  // all else, which includes running any command
)

// Scopes lists them, narrowest first.
func Scopes() []Scope { return []Scope{ScopeRead, ScopeAnswer, ScopeAdmin} }

// Includes reports whether a token with this scope may do what needs another.
func (s Scope) Includes(needed Scope) bool {
	return slices.Index(Scopes(), s) >= slices.Index(Scopes(), needed)
}

// FileToken is the name of the token that is in the data directory's token file.
const FileToken = "token-file"

// Token describes a way in to the API.
type Token struct {
	Name      string    `json:"name"`
	Scope     Scope     `json:"scope"`
	CreatedAt time.Time `json:"created_at,omitzero" required:"false" doc:"Absent on the token file's."`
	Secret    string    `json:"token,omitempty" doc:"What a client sends. It is given once, as the token is made."`
}

// CreateToken asks for a token.
type CreateToken struct {
	Name  string `json:"name" doc:"Up to 64 letters, digits, dots, dashes and underscores."`
	Scope Scope  `json:"scope" enum:"read,answer,admin"`
}
