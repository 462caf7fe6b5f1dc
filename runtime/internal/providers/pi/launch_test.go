package pi

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

func TestArgs(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, extensionName)
	for name, test := range map[string]struct {
		open provider.Open
		want []string
	}{
		"the token stays off": {open: provider.Open{Tools: provider.Tools{URL: "http://127.0.0.1:1/mcp", Token: "secret"}}},
		"a flag is no id":     {open: provider.Open{Conversation: "--no-extensions"}},
		"a path is no id":     {open: provider.Open{Conversation: "a/../../b"}},
		"a model and an id":   {provider.Open{Model: "a/b c", Conversation: "x-1"}, []string{"--model", "a/b c", "--session-id", "x-1"}},
	} {
		if err := os.WriteFile(path, []byte("// an older version"), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Args(test.open, dir)
		if want := append([]string{"--mode", "rpc", "--extension", path}, test.want...); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, want)
		}
		if written, err := os.ReadFile(path); err != nil || !bytes.Equal(written, extension) {
			t.Errorf("%s: the extension was not replaced: %v", name, err)
		}
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("the directory holds %v: %v", files, err)
	}
}

func TestArgsAreRefused(t *testing.T) {
	if args, err := Args(provider.Open{Model: "--offline"}, t.TempDir()); err == nil {
		t.Errorf("a flag for a model gave %q", args)
	}
	if args, err := Args(provider.Open{}, filepath.Join(t.TempDir(), "missing")); err == nil {
		t.Errorf("with nowhere to put the extension, it gave %q", args)
	}
}
