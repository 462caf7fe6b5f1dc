//go:build planted

package planted

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// A build for each bug would take far longer than catching it. So one build has them all: each function that
// a bug is in begins with a faulty copy of its body, which runs in place of the rest if a variable names that bug.

const chosenBug = "PLANTED_BUG"

// overlay has the sources that a build is to take in place of the real ones, by path.
type overlay map[string]string

// withEveryBug returns sources that are sound unless chosenBug is set.
func withEveryBug(t *testing.T) overlay {
	copies := map[string]map[int]string{} // by path, and by the offset of the function's body
	for _, b := range bugs {
		path, source := b.plant(t)
		function, start, end := b.functionIn(t, path, source)
		body := source[start:end]
		if function.Type.Results == nil {
			body += "return\n"
		}
		if copies[path] == nil {
			copies[path] = map[int]string{}
		}
		copies[path][start] += fmt.Sprintf("\nif plantedBug == %q {%s}\n", b.name, body)
	}

	sources := overlay{}
	for path, byOffset := range copies {
		var source strings.Builder
		for offset, char := range string(rig.Must(os.ReadFile(path))) {
			source.WriteString(byOffset[offset])
			source.WriteRune(char)
		}
		sources[path] = source.String()
		dir := filepath.Dir(path)
		sources[filepath.Join(dir, "planted.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar plantedBug = os.Getenv(%q)\n", filepath.Base(dir), chosenBug)
	}
	sources.add(t, bug{unasserted.name, unasserted.file, unasserted.correct, `if !holds && plantedBug == "" {`})
	return sources
}

// functionIn finds the bug in its faulty source. It returns the function, and the offsets of what is between its braces.
func (b bug) functionIn(t *testing.T, path, source string) (_ *ast.FuncDecl, start, end int) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatalf("the bug %q no longer parses: %v", b.name, err)
	}
	from := strings.Index(string(rig.Must(os.ReadFile(path))), b.correct)
	for _, declaration := range file.Decls {
		if function, is := declaration.(*ast.FuncDecl); is {
			start = files.Position(function.Body.Lbrace).Offset + 1
			end = files.Position(function.Body.Rbrace).Offset
			if start <= from && from+len(b.faulty) <= end {
				return function, start, end
			}
		}
	}
	t.Fatalf("the bug %q is not within one function's body", b.name)
	return nil, 0, 0
}

// unasserted goes with every bug, or the ledger's own assertions would catch many before the checks that are being tested.
var unasserted = bug{"the ledger asserts nothing", rules + "assert.go", "if !holds {", "if false {"}

// add plants a bug for good, in a file that has no other.
func (o overlay) add(t *testing.T, b bug) {
	path, source := b.plant(t)
	if o[path] != "" {
		t.Fatalf("%s has a bug already", path)
	}
	o[path] = source
}

// build runs a go command that makes a program.
func (o overlay) build(t *testing.T, command ...string) (binary string) {
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	replacements := map[string]string{}
	for path, source := range o {
		replacements[path] = write(strconv.Itoa(len(replacements))+filepath.Base(path), []byte(source))
	}
	list := write("overlay.json", rig.Must(json.Marshal(map[string]any{"Replace": replacements})))
	binary = filepath.Join(dir, "reeve")
	cmd := exec.CommandContext(t.Context(), "go", slices.Insert(command, 1, "-ldflags=-s", "-overlay", list, "-o", binary)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("a bug no longer compiles: %v\n%s", err, out)
	}
	return binary
}
