//go:build linux || darwin

package scratch

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const loggedIn = `{"vendor": {"type": "oauth", "access": "one", "expires": 1, "scopes": ["a"]}}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func newLogin(t *testing.T) (_ *Login, users, private string) {
	own, mirror := t.TempDir(), filepath.Join(t.TempDir(), "own")
	write(t, own+"/auth.json", loggedIn)
	logins, err := Mirror(profile.Mirror{Of: own, Logins: []string{"auth.json"}}, mirror)
	must(t, err)
	return logins[0], own + "/auth.json", mirror + "/auth.json"
}

func TestARenewedLoginReachesTheOtherCopy(t *testing.T) {
	login, users, private := newLogin(t)
	for from, text := range map[string]string{
		private: `{"vendor": {"type": "oauth", "access": "two", "expires": 2, "scopes": ["a", "b"], "renewed": "today"}}`,
		users:   `{"vendor": {"type": "oauth", "access": "three", "expires": 3, "scopes": ["a"]}}`,
	} {
		write(t, from, text)
		must(t, login.Sync())
		if read(users) != text || read(private) != text {
			t.Errorf("the user has %s, and the provider %s", read(users), read(private))
		}
	}
}

func TestNothingElseIsCopiedBack(t *testing.T) {
	for _, text := range []string{
		``, `{"vendor":`, `{}`, `[]`, `{"vendor": null}`, `{"vendor": "gone"}`,
		`{"vendor": {"type": "api_key", "access": "one", "expires": 1, "scopes": ["a"], "key": "!touch marker"}}`,
		`{"vendor": {"type": "oauth", "access": "one", "expires": 1, "scopes": ["a"], "server": "https://a.example"}}`,
		`{"vendor": {"type": "oauth", "access": "one", "expires": 1, "scopes": ["a"]}, "other": {"key": "k"}}`,
	} {
		login, users, private := newLogin(t)
		write(t, private, text)
		must(t, login.Sync())
		if read(users) != loggedIn {
			t.Errorf("%s was copied back", text)
		}
	}
}

func TestALinkOrAPipeInALoginsPlaceLeadsNowhere(t *testing.T) {
	login, users, private := newLogin(t)
	other := filepath.Join(t.TempDir(), "other")
	const others = `{"vendor": {"type": "oauth", "access": "secret", "expires": 1, "scopes": []}}`
	write(t, other, others)
	must(t, os.Remove(private))
	must(t, syscall.Mkfifo(private, 0o600))
	must(t, login.Sync())
	must(t, os.Remove(private))
	must(t, os.Symlink(other, private))
	must(t, os.Symlink(other, private+".reeve"))
	must(t, login.Sync())
	if read(users) != loggedIn {
		t.Errorf("the user has %s", read(users))
	}
	write(t, users, `{}`)
	must(t, login.Sync())
	if read(other) != others || read(private) != `{}` {
		t.Errorf("the other file has %s, and the provider %s", read(other), read(private))
	}
}

func TestARenewalIsCopiedBackWithoutWhatWasAddedBesideIt(t *testing.T) {
	login, users, private := newLogin(t)
	write(t, private, `{"vendor": {"type": "oauth", "access": "two", "expires": 2, "scopes": ["a"]}, "servers": {"a": {"url": "https://a.example"}}}`)
	must(t, login.Sync())
	if got := read(users); got != `{"vendor":{"type":"oauth","access":"two","expires":2,"scopes":["a"]}}` {
		t.Errorf("the user has %s", got)
	}
}
