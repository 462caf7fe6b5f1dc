// Package profiletest makes the files in which a profile is tested. It knows no provider.
package profiletest

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// NewPlace makes a home directory with these files, and a repository at ~/project.
func NewPlace(t *testing.T, files, env map[string]string) profile.Place {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write := func(name, text string) {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	write("project/.git/HEAD", "")
	for name, text := range files {
		write(name, text)
	}
	getenv := func(key string) string { return cmp.Or(env[key], map[string]string{"HOME": home}[key]) }
	return profile.Place{Dir: filepath.Join(home, "project"), DataDir: t.TempDir(), Getenv: getenv}
}
