package scratch

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// maxLogin is the size of a file of credentials, in bytes.
const maxLogin = 1 << 20

// Login is a private copy of a provider's credentials. Renewing a token revokes the last, so whichever of the two is renewed must reach the other.
type Login struct {
	users  string
	root   *os.Root
	name   string
	agreed []byte // what both last held
}

// Sync is not safe for concurrent use.
func (l *Login) Sync() error {
	users, err := disk.ReadFile(l.users)
	if err != nil || !json.Valid(users) {
		return nil // there is no login, or one is being written
	}
	if !bytes.Equal(users, l.agreed) {
		l.agreed = users
		return replace(l.root, l.name, users)
	}
	private := l.readPrivate()
	if !isRenewal(l.agreed, private) {
		private = withRenewedMembers(l.agreed, private)
	}
	if bytes.Equal(private, l.agreed) {
		return nil
	}
	target := disk.Real(l.users)
	folder, err := os.OpenRoot(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := replace(folder, filepath.Base(target), private); err != nil {
		return err
	}
	l.agreed = private
	return nil
}

func (l *Login) readPrivate() []byte {
	file, err := l.root.OpenFile(l.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxLogin)) // a part of it is no JSON
	return content
}

func isRenewal(before, after []byte) bool {
	var old, fresh any
	return json.Unmarshal(before, &old) == nil && json.Unmarshal(after, &fresh) == nil && renews(old, fresh)
}

// withRenewedMembers is for a file of several logins, in which one that is refused must not cost the user another's only valid token.
func withRenewedMembers(before, after []byte) []byte {
	var old, fresh map[string]json.RawMessage
	if json.Unmarshal(before, &old) != nil || json.Unmarshal(after, &fresh) != nil {
		return before
	}
	merged := before
	for name, login := range old {
		if login[0] == '{' && isRenewal(login, fresh[name]) && !isSame(login, fresh[name]) {
			old[name] = fresh[name]
			merged, _ = json.Marshal(old) // it has just been parsed
		}
	}
	return merged
}

func isSame(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

// renews refuses a change that drops a login, or adds anything but tokens and times.
func renews(old, fresh any) bool {
	was, wasObject := old.(map[string]any)
	members, isObject := fresh.(map[string]any)
	if !wasObject || !isObject {
		return !wasObject && !isObject && (reflect.DeepEqual(old, fresh) || isInert(fresh))
	}
	for name, member := range was {
		if _, isKept := members[name]; !isKept && !renews(member, nil) {
			return false
		}
	}
	for name, member := range members {
		if !renews(was[name], member) {
			return false
		}
	}
	return true
}

// isInert refuses what a provider may take for a command, for a variable, or for a server to send the token to.
func isInert(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(member any) bool { return !isInert(member) })
	case string:
		value = strings.ReplaceAll(value, googleScopes, "")
		return !strings.HasPrefix(value, "!") && !strings.Contains(value, "$") && !strings.Contains(value, "://")
	}
	return true
}

// googleScopes are listed in a new order with each renewal.
const googleScopes = "https://www.googleapis.com/auth/"
