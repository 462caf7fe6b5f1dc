package scratch

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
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
		return nil //nolint:nilerr // there is no login, or one is being written
	}
	if !bytes.Equal(users, l.agreed) {
		l.agreed = users
		return replace(l.root, l.name, users)
	}
	private := l.readPrivate()
	if bytes.Equal(private, l.agreed) || !isRenewal(l.agreed, private) {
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

// renews refuses a change that drops a login, or adds anything but tokens and times: a key can be a command, and a URL would get the token.
func renews(old, fresh any) bool {
	switch fresh := fresh.(type) {
	case map[string]any:
		was, isObject := old.(map[string]any)
		for name, member := range was {
			if _, isKept := fresh[name]; !isKept && member != nil {
				return false
			}
		}
		for name, member := range fresh {
			if !renews(was[name], member) {
				return false
			}
		}
		return isObject
	case []any:
		was, _ := old.([]any)
		for i, member := range fresh {
			var before any
			if i < len(was) {
				before = was[i]
			}
			if !renews(before, member) {
				return false
			}
		}
		return true
	case string:
		was, _ := old.(string)
		return fresh == was || !strings.HasPrefix(fresh, "!") && !strings.Contains(fresh, "$") && (!strings.Contains(fresh, "://") || strings.Contains(was, "://") && isScopes(fresh))
	}
	_, wasObject := old.(map[string]any)
	return !wasObject
}

// isScopes tells Google's list of them, whose order changes, from the address of a server.
func isScopes(text string) bool {
	return !strings.Contains(strings.ReplaceAll(text, "https://www.googleapis.com/auth/", ""), "://")
}
