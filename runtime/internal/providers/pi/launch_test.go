package pi

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile/profiletest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPlace is a repository within a home directory.
func newPlace(t *testing.T) place {
	return place{profiletest.NewPlace(t, nil, nil)}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestLaunch(t *testing.T) {
	p := newPlace(t)
	path := filepath.Join(p.DataDir, extensionName)
	moved := p.agent("sessions", "--old--", "2020_moved.jsonl")
	write(t, moved, "")
	write(t, p.project("APPEND_SYSTEM.md"), "Avoid figs.")
	for name, test := range map[string]struct {
		open provider.Open
		want []string
	}{
		"the token stays off": {open: provider.Open{Trusted: true, Tools: provider.Tools{URL: "http://127.0.0.1:1/mcp", Token: "secret"}}},
		"a flag is no id":     {open: provider.Open{Trusted: true, Conversation: "--no-extensions"}},
		"a path is no id":     {open: provider.Open{Trusted: true, Conversation: "a/../../b"}},
		"a model and an id":   {provider.Open{Trusted: true, Model: "a/b c", Conversation: "x-1"}, []string{"--model", "a/b c", "--session-id", "x-1"}},
		"no message yet":      {provider.Open{Trusted: true, Conversation: "x-1:empty"}, []string{"--session-id", "x-1"}},
		"another directory's": {provider.Open{Trusted: true, Conversation: "moved"}, []string{"--session-id", "moved", "--fork", moved}},
		"not trusted":         {provider.Open{}, []string{"--no-approve", "--append-system-prompt", p.project("APPEND_SYSTEM.md")}},
	} {
		write(t, path, "// an older version")
		got, env, err := launch(p.Place, test.open)
		if want := append([]string{"--mode", "rpc", "--extension", path}, test.want...); err != nil || env != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %q and %v, want %q", name, got, env, err, want)
		}
		if written, err := os.ReadFile(path); err != nil || !bytes.Equal(written, extension) {
			t.Errorf("%s: the extension was not replaced: %v", name, err)
		}
	}
	if files, err := os.ReadDir(p.DataDir); err != nil || len(files) != 1 {
		t.Errorf("the directory holds %v: %v", files, err)
	}
}

func TestLaunchIsRefused(t *testing.T) {
	p := newPlace(t)
	if args, _, err := launch(p.Place, provider.Open{Model: "--offline"}); err == nil {
		t.Errorf("a flag for a model gave %q", args)
	}
	p.DataDir = os.DevNull
	if args, _, err := launch(p.Place, provider.Open{}); err == nil {
		t.Errorf("with nowhere to put the extension, it gave %q", args)
	}
}

func TestOnlyATrustedProjectSaysWhereANewConversationGoes(t *testing.T) {
	p := newPlace(t)
	write(t, p.agent("settings.json"), `{"sessionDir": "~/mine"}`)
	write(t, p.project("settings.json"), `{"sessionDir": "theirs"}`)
	write(t, p.Home("mine", "2020_a.jsonl"), "")
	write(t, filepath.Join(p.Dir, "theirs", "2020_b.jsonl"), "")
	mine := []string{sessionDirVariable + "=" + p.Home("mine")}
	for open, want := range map[*provider.Open][]string{
		{}:                                 mine,
		{Trusted: true}:                    nil,
		{Trusted: true, Conversation: "a"}: mine,
		{Conversation: "b"}:                nil,
	} {
		if _, env := p.conversationArgs(*open); !slices.Equal(env, want) {
			t.Errorf("%+v: got %q, want %q", open, env, want)
		}
	}
}

func TestLastPromptIsThatOfTheLastMessage(t *testing.T) {
	p := newPlace(t)
	file := filepath.Join(p.sessionDirs().usual, "2020_a.jsonl")
	const (
		message = `{"type":"message","timestamp":"2020-01-01T00:00:00Z"}` + "\n"
		warming = `{"type":"usage","timestamp":"2021-01-01T00:00:00Z"}` + "\n"
	)
	write(t, file, message+warming+`{"type":"mess`)
	if got := lastPrompt(p.Place, "a"); got.Year() != 2020 {
		t.Errorf("after Pi's own entries, it is %s", got)
	}
	write(t, file, message+`{"type":"message","text":"`+strings.Repeat("x", disk.MaxTail)+`"}`+"\n")
	if got := lastPrompt(p.Place, "a"); time.Since(got) > time.Hour {
		t.Errorf("after a long message, it is %s", got)
	}
	if got := lastPrompt(p.Place, "unknown"); !got.IsZero() {
		t.Errorf("for an unknown conversation, it is %s", got)
	}
}

func TestInputsLeaveOutWhatPiWrites(t *testing.T) {
	p := newPlace(t)
	for path, want := range map[string]bool{
		p.agent("settings.json"):                     true,
		p.agent("extensions", "guard", "index.ts"):   true,
		p.project("prompts", "review.md"):            true,
		p.Home("AGENTS.md"):                          true,
		p.agent("auth.json"):                         false,
		p.agent("extensions", "guard", "state.json"): false,
	} {
		write(t, path, "")
		if got := slices.Contains(inputs(p.Place), path); got != want {
			t.Errorf("%s is an input: %v", path, got)
		}
	}
}
