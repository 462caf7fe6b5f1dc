package patch

import (
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

func TestAPathKeepsBothNamesOfARename(t *testing.T) {
	all := []record.FileChange{{Path: "docs/a.md"}, {Path: "docs2/b.md"}, {Path: "notes/c.md", OldPath: "docs/c.md"}}
	files, paths := narrow(all, []string{"docs"})
	if !slices.Equal(files, []record.FileChange{all[0], all[2]}) || !slices.Equal(paths, []string{"docs", "notes/c.md"}) {
		t.Errorf("got %v at %v", files, paths)
	}
}

func TestAPersonIsShownNoBinaryBytesAndNoEscapes(t *testing.T) {
	var out strings.Builder
	Show(term.NewConsole(&out), "diff --git a/x b/x\nGIT binary patch\nliteral 3\nKcmZQ\ndiff --git a/y b/y\n@@ -0,0 +1 @@\n+\x1b[2J\n")
	want := "diff --git a/x b/x\nIt is binary, and only a pipe gets its bytes.\ndiff --git a/y b/y\n@@ -0,0 +1 @@\n+\\x1b[2J\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
