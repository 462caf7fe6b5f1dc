package providers

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
)

var demoCommand = []string{"/reeve", "demo-provider"}

func find(t *testing.T, name string, entries map[string]Entry, environ ...string) Provider {
	t.Helper()
	catalog, err := NewCatalog(entries, "", environ, demoCommand)
	if err != nil {
		t.Fatal(err)
	}
	p, err := catalog.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEntryReplacesOnlyTheProgram(t *testing.T) {
	entry := Entry{Command: []string{"node", "codex.js"}, Args: []string{"-v"}, Env: map[string]string{"A": "entry"}}
	p := find(t, "codex", map[string]Entry{"codex": entry}, "A=daemon", "B=daemon", "REEVE_TOKEN=secret")
	if want := []string{"node", "codex.js", "app-server", "-v"}; !slices.Equal(p.Command, want) {
		t.Errorf("the command is %q, want %q", p.Command, want)
	}
	if process.Getenv(p.Env, "A") != "entry" || process.Getenv(p.Env, "B") != "daemon" || process.Getenv(p.Env, "REEVE_TOKEN") != "" {
		t.Errorf("the environment is %q", p.Env)
	}
}

func TestDefaultIsTheFirstInstalled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a program there needs an extension")
	}
	dir := t.TempDir()
	for _, want := range []string{Demo, "mine", "opencode", "codex"} {
		if err := os.WriteFile(filepath.Join(dir, want), nil, 0o700); err != nil { //nolint:gosec // a program must be executable
			t.Fatal(err)
		}
		if got := find(t, "", map[string]Entry{"mine": {Protocol: "acp", Command: []string{"mine"}}}, "PATH="+dir).Name; got != want {
			t.Errorf("the default is %s, want %s", got, want)
		}
	}
}

func TestConfiguredProviderIsNotVerified(t *testing.T) {
	p := find(t, "mine", map[string]Entry{"mine": {Protocol: "acp", Command: []string{"mine"}}})
	if p.BuiltIn || p.AsksVerified || !slices.Equal(p.Command, []string{"mine"}) {
		t.Errorf("got %+v", p)
	}
}

func TestBadConfiguration(t *testing.T) {
	for name, entries := range map[string]map[string]Entry{
		"no protocol":          {"mine": {Command: []string{"mine"}}},
		"no command":           {"mine": {Protocol: "acp"}},
		"a built-in, replaced": {"codex": {Protocol: "acp"}},
		"an unknown mode":      {"codex": {Mode: "bold"}},
	} {
		if _, err := NewCatalog(entries, "", nil, demoCommand); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	if _, err := NewCatalog(nil, "nobody", nil, demoCommand); !errors.Is(err, record.UnknownProvider) {
		t.Errorf("an unknown default gave %v", err)
	}
}
