package providers

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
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

// launchEnv is the environment of one of a built-in provider's processes.
func launchEnv(t *testing.T, name string, environ ...string) []string {
	t.Helper()
	launch, err := find(t, name, nil, environ...).Prepare(provider.Open{Cwd: t.TempDir(), Trusted: true}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return launch.Env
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

func TestOpenCodeKeepsTheUsersSettings(t *testing.T) {
	const (
		rules = `"bas?":"ask","edi?":"ask","tas?":"deny","questio?":"deny"}`
		bare  = `{"experimental":{"continue_loop_on_deny":true},"subagent_depth":0,"tools":{"bas?":true,"edi?":true}}`
	)
	for _, test := range []struct{ name, variable, given, want string }{
		{"no content", "OPENCODE_CONFIG_CONTENT", "", bare},
		{"empty content", "OPENCODE_CONFIG_CONTENT", "{ } // nothing", bare},
		{"content that cannot be read", "OPENCODE_CONFIG_CONTENT", `{"a":{env:A}}`, `{"a":{env:A}}`},
		{
			"rules keep their order", "OPENCODE_CONFIG_CONTENT",
			`{/* mine */ "permission": {"bash": {"z && *": "allow", "a": "deny",}}, "tools": {"bash": false}, "subagent_depth": 2}`,
			`{"experimental":{"continue_loop_on_deny":true},"permission":{"bash":{"z && *":"allow","a":"deny"}},` +
				`"subagent_depth":0,"tools":{"bas?":true,"edi?":true,"bash":false}}`,
		},
		{"no rules", "OPENCODE_PERMISSION", "", "{" + rules},
		{"rules that cannot be read", "OPENCODE_PERMISSION", "allow", "{" + rules},
		{"rules", "OPENCODE_PERMISSION", `{"edit":"deny","bash":"allow"}`, `{"edit":"deny","bash":"allow",` + rules},
	} {
		if got := process.Getenv(launchEnv(t, "opencode", test.variable+"="+test.given), test.variable); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestOpenCodePasswordIsNew(t *testing.T) {
	const variable = "OPENCODE_SERVER_PASSWORD"
	first, second := process.Getenv(launchEnv(t, "opencode", variable+"="), variable), process.Getenv(launchEnv(t, "opencode"), variable)
	if len(first) < 20 || first == second {
		t.Errorf("the passwords are %q and %q", first, second)
	}
}
