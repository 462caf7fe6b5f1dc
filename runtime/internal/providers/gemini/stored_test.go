package gemini

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

func TestReadConversation(t *testing.T) {
	const header = `{"sessionId":"S","kind":"main"}` + "\n" + `{"$set":{"messages":[{"type":"user","content":[{"text":"<session_context>"}]}]}}` + "\n"
	said := func(text string) string { return `{"type":"user","content":[{"text":"` + text + `"}]}` + "\n" }
	for name, test := range map[string]struct {
		text string
		want record.Conversation
	}{
		"no prompt":     {header + said("/about"), record.Conversation{}},
		"two prompts":   {header + "not JSON\n" + said("First.") + said("Second."), record.Conversation{ID: "S", Title: "First."}},
		"a summary":     {header + said("First.") + `{"$set":{"summary":"Plums"}}` + "\n", record.Conversation{ID: "S", Title: "Plums"}},
		"a huge prompt": {header + said(strings.Repeat("x", 2<<20)), record.Conversation{ID: "S"}},
		"a subagent's":  {`{"sessionId":"S","kind":"subagent"}` + "\n" + said("First."), record.Conversation{}},
	} {
		path := filepath.Join(t.TempDir(), "session.jsonl")
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := readConversation(path); got != test.want {
			t.Errorf("%s gives %.200v", name, got)
		}
	}
}
