// Package tokens keeps the hashes of the tokens that people have made, and knows no route.
//
// They have a file of their own, so that a backup holds none, and restoring one brings back none that was revoked.
package tokens

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

const maxTokens = 1000

var validName = sync.OnceValue(func() *regexp.Regexp { // or every shim would pay for it
	return regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
})

// Holder is whoever has sent a token.
type Holder struct {
	record.Token
	// Valid ends when the token is revoked.
	Valid context.Context
}

// row is a token as the file has it.
type row struct {
	Name      string       `json:"name"`
	Scope     record.Scope `json:"scope"`
	CreatedAt time.Time    `json:"created_at"`
	Hash      string       `json:"sha256"`
}

type entry struct {
	row
	valid  context.Context
	revoke context.CancelFunc
}

func newEntry(r row) entry {
	valid, revoke := context.WithCancel(context.Background())
	return entry{row: r, valid: valid, revoke: revoke}
}

func fileEntry(secret string) entry {
	return newEntry(row{Name: record.FileToken, Scope: record.ScopeAdmin, Hash: hashOf(secret)})
}

func (e entry) token() record.Token {
	return record.Token{Name: e.Name, Scope: e.Scope, CreatedAt: e.CreatedAt}
}

// Keeper is safe for concurrent use.
type Keeper struct {
	dir datadir.Dir

	mu      sync.RWMutex
	entries []entry // the token file's, and then the rest, oldest first
}

// Open reads a data directory's tokens, and makes its token file if it has none.
func Open(dir datadir.Dir) (*Keeper, error) {
	fileToken, err := dir.EnsureToken()
	if err != nil {
		return nil, err
	}
	rows := []row{}
	encoded, err := os.ReadFile(dir.Path(datadir.Tokens))
	if err == nil {
		err = json.Unmarshal(encoded, &rows)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read; removing it revokes every token but the token file's: %w", dir.Path(datadir.Tokens), err)
	}
	k := &Keeper{dir: dir, entries: []entry{fileEntry(fileToken)}}
	for _, r := range rows {
		k.entries = append(k.entries, newEntry(r))
	}
	return k, nil
}

// hashOf needs no salt or stretching, since a token is 128 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Find compares hashes, so the time that it takes says nothing of any secret.
func (k *Keeper) Find(secret string) (_ Holder, found bool) {
	hash := hashOf(secret)
	k.mu.RLock()
	defer k.mu.RUnlock()
	i := slices.IndexFunc(k.entries, func(e entry) bool { return e.Hash == hash })
	if i < 0 {
		return Holder{}, false
	}
	return Holder{Token: k.entries[i].token(), Valid: k.entries[i].valid}, true
}

// List gives no secret.
func (k *Keeper) List() (tokens []record.Token) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, e := range k.entries {
		tokens = append(tokens, e.token())
	}
	return tokens
}

// Create returns a new token with its secret, once that is durable.
func (k *Keeper) Create(create record.CreateToken) (record.Token, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case !validName().MatchString(create.Name):
		return record.Token{}, record.Invalid.Errorf(
			"a token's name is up to 64 letters, digits, dots, dashes and underscores, and begins with a letter or a digit: %.100q is not", create.Name)
	case k.indexOf(create.Name) >= 0:
		return record.Token{}, record.Invalid.Errorf("there is already a token named %s: revoke it, or choose another name", create.Name)
	case len(k.entries) >= maxTokens:
		return record.Token{}, record.LimitReached.Errorf("there are already %d tokens: see 'reeve token ls', and revoke some", maxTokens)
	}
	secret := rand.Text()
	made := newEntry(row{Name: create.Name, Scope: create.Scope, CreatedAt: time.Now().UTC().Truncate(time.Second), Hash: hashOf(secret)})
	if err := k.replace(append(slices.Clip(k.entries), made)); err != nil {
		return record.Token{}, err
	}
	token := made.token()
	token.Secret = secret
	return token, nil
}

// Revoke returns once that is durable. The token file gets a new token.
func (k *Keeper) Revoke(name string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	i := k.indexOf(name)
	if i < 0 {
		return record.NotFound.Errorf("there is no token named %.100q: see 'reeve token ls'", name)
	}
	revoked := k.entries[i]
	if i == 0 {
		secret, err := k.dir.ReplaceToken()
		if err != nil {
			return err
		}
		k.entries[0] = fileEntry(secret)
	} else if err := k.replace(slices.Delete(slices.Clone(k.entries), i, i+1)); err != nil {
		return err
	}
	revoked.revoke()
	return nil
}

func (k *Keeper) indexOf(name string) int {
	return slices.IndexFunc(k.entries, func(e entry) bool { return strings.EqualFold(e.Name, name) })
}

func (k *Keeper) replace(entries []entry) error {
	rows := []row{}
	for _, e := range entries[1:] {
		rows = append(rows, e.row)
	}
	encoded, err := json.MarshalIndent(rows, "", "  ")
	if err != nil {
		return err
	}
	if err := k.dir.Save(datadir.Tokens, encoded); err != nil {
		return err
	}
	k.entries = entries
	return nil
}
