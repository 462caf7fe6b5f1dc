package runtime_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/runtime"
)

func load(t *testing.T, text string) (runtime.Settings, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return runtime.LoadSettings(path)
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	const clean = `default_provider = "mine"
public_url = "https://example.com/reeve"
[providers.mine]
protocol = "acp"
command = ["~/bin/agent", "--acp"]
env = { KEY = "value" }
mode = "edits"
[[notify]]
command = ["~/bin/ring"]
on = ["request", "thread_idle"]
after = "30s"
[limits]
change_log_retention = "3d12h"
kill_grace = "500ms"
max_line_bytes = 1_000_000
`
	want := runtime.Settings{
		DefaultProvider: "mine",
		PublicURL:       "https://example.com/reeve",
		Providers: map[string]runtime.Provider{"mine": {
			Protocol: "acp", Command: []string{"/home/someone/bin/agent", "--acp"}, Env: map[string]string{"KEY": "value"}, Mode: "edits",
		}},
		Notify: []runtime.Notifier{{Command: []string{"/home/someone/bin/ring"}, On: []string{"request", "thread_idle"}, After: 30 * time.Second}},
		Limits: runtime.Limits{ChangeLogRetention: 84 * time.Hour, KillGrace: 500 * time.Millisecond, MaxLineBytes: 1e6},
	}
	for name, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "a byte order mark": "\ufeff" + clean,
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeInTheSettingsIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[worker]\nmax_mode = \"\"":             `config.toml:2: "" is not a mode`,
		"[worker]\nlabels = [\"a b\"]":          `config.toml: in [worker], a label is one word`,
		"[workers]":                             `config.toml: [workers] needs listen`,
		"[limits]\nkil_grace = \"1s\"":          `config.toml:2: unknown key "limits.kil_grace"; the keys here are detach_grace, interrupt_grace, kill_grace,`,
		"[providers.a]\n\ncomand = [\"x\"]":     `config.toml:3: unknown key "providers.a.comand"; the keys here are protocol, command,`,
		"[limit]\nkill_grace = \"1s\"":          `config.toml:1: unknown key "limit"; the keys here are default_provider,`,
		"[limits]\nkill_grace = 5":              `config.toml:2: "5" is not a positive duration with a unit`,
		"[limits]\nkill_grace = \"0s\"":         `config.toml:2: "0s" is not a positive duration`,
		"[limits]\nmax_sessions = 0":            `config.toml:2: 0 is not a positive whole number`,
		"[limits]\nmax_sessions = 1.5":          `config.toml:2: 1.5 is not a positive whole number`,
		"[providers.a]\ncommand = \"x --acp\"":  `config.toml:2: providers.a.command cannot be of the type string; it takes one list of strings`,
		`public_url = "example.com"`:            `config.toml:1: public_url must be like "https://`,
		`public_url = "https://example.com/#/"`: `config.toml:1: public_url must be like "https://`,
		"[[notify]]\nafter = 30":                `config.toml:2: "30" is not a positive duration with a unit`,
		"[[notify]]\nlink = \"x\"":              `config.toml:2: unknown key "notify.link"; the keys here are command, url, on, after`,
		"default_provider =\u00a0\"a\"":         `config.toml:1: column 19 has U+00A0, which only looks like a plain space`,
		"\ndefault_provider = “a”":              `config.toml:2: column 20 has U+201C`,
		"limits = 3":                            `config.toml:1: limits cannot be of the type integer`,
		"[limits]\nheartbeat = \"\\u0061\"":     `config.toml:2: "a" is not a positive duration`,
		"[limits":                               `config.toml:1: `,
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
