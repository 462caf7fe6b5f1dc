package claude

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

func TestOnlyAPersonsConversationsAreListed(t *testing.T) {
	home := disk.Real(t.TempDir())
	dir := filepath.Join(home, "my.project")
	folder := filepath.Join(home, ".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-"))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	said := func(text string, more object) string {
		entry := object{"type": "user", "cwd": dir, "message": object{"content": text}}
		maps.Copy(entry, more)
		return string(wire.Marshal(entry)) + "\n"
	}
	want := map[string]string{}
	for i, saved := range []struct{ text, title string }{
		{"garbage\n" + said("A caveat.", object{"isMeta": true}) + said("First.", nil) + said("Second.", nil), "First."},
		{said("First.", nil) + `{"customTitle":"Old"}` + "\n" + `{"customTitle":"Mine"}` + "\n" + `{"aiTitle":"Made"}`, "Mine"},
		{said("<command-message>ship</command-message><command-name>/ship</command-name><command-args>it</command-args>", nil), "/ship it"},
		{said(strings.Repeat("x", 2*disk.MaxTail), nil) + `{"lastPrompt":"Last."}`, "Last."},
		{said("<command-name>/rename</command-name>", nil) + `{"customTitle":"Empty"}`, ""},
		{said("A subagent's.", object{"isSidechain": true}), ""},
		{said("Another directory's.", object{"cwd": filepath.Join(home, "my-project")}), ""},
		{"", ""},
	} {
		id := fmt.Sprintf("11111111-2222-4333-8444-%012d", i)
		if err := os.WriteFile(filepath.Join(folder, id+".jsonl"), []byte(saved.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if saved.title != "" {
			want[id] = saved.title
		}
	}

	listed, err := conversations(profile.Place{Dir: dir, Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }})
	got := map[string]string{}
	for _, one := range listed {
		got[one.ID] = one.Title
	}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("%v\n got %v\nwant %v", err, got, want)
	}
}
