package providers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/datadir"
)

func TestTapIsOffAndNeverWritesTheToken(t *testing.T) {
	dir := t.TempDir()
	open := provider.Open{Session: "s", Tools: provider.Tools{URL: "http://127.0.0.1:1/mcp", Token: "secret"}}
	converse := func() {
		launch, err := find(t, "claude", nil).Recipe().Prepare(open, datadir.Dir(dir))
		codec := launch.Codec
		if err != nil {
			t.Fatal(err)
		}
		codec.Encode(open)
		for _, id := range []string{"1", "2", "3"} { // the token is written after these steps of the handshake
			reply := `{"subtype":"success","request_id":"` + id + `","response":{"current_permission_mode":"default"}}`
			if _, err := codec.Decode([]byte(`{"type":"control_response","response":` + reply + `}`)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := codec.Decode([]byte("rejected: secret")); err == nil {
			t.Error("garbage was taken")
		}
	}
	converse()
	if files, err := os.ReadDir(dir); err != nil || len(files) > 0 {
		t.Fatalf("an ordinary build wrote %v: %v", files, err)
	}

	tapSuffix = ".tap"
	defer func() { tapSuffix = "" }()
	converse()
	text, err := os.ReadFile(filepath.Join(dir, "s.tap"))
	if err != nil || strings.Contains(string(text), "secret") || strings.Count(string(text), tokenPlaceholder) != 3 {
		t.Errorf("the command, the line written and the line read must each have a placeholder: %v\n%s", err, text)
	}
}
