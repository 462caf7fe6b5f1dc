package pi

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func TestConversationsInASharedFolder(t *testing.T) {
	here, folder := t.TempDir(), t.TempDir()
	at := profile.Place{Dir: here, Getenv: func(name string) string { return map[string]string{"HOME": here, sessionDirVariable: folder}[name] }}
	said := func(text string) string {
		return `{"type":"message","message":{"role":"user","content":"` + text + `"}}` + "\n"
	}
	for id, file := range map[string]struct{ cwd, rest string }{
		"plain":     {here, "not JSON\n" + said("First.") + said("Second.")},
		"named":     {here, said("First.") + `{"type":"session_info","name":"Plums"}` + "\n"},
		"huge":      {here, said(strings.Repeat("x", 2<<20))},
		"elsewhere": {folder, said("First.")},
		"-flag":     {here, said("First.")},
	} {
		text := fmt.Sprintf(`{"type":"session","id":%q,"cwd":%q}`, id, file.cwd) + "\n" + file.rest
		if err := os.WriteFile(filepath.Join(folder, "2030_"+id+".jsonl"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	all, err := conversations(at)
	got := map[string]string{}
	for _, one := range all {
		got[one.ID] = one.Title
	}
	if want := map[string]string{"plain": "First.", "named": "Plums", "huge": ""}; err != nil || !maps.Equal(got, want) {
		t.Errorf("they are %.200q: %v", got, err)
	}
}
