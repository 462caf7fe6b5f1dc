package claude

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

const (
	// maxInstructions is how much text of instructions is gathered, in bytes, and maxImports how many mentions are tried.
	maxInstructions = 1 << 20
	maxImports      = 1000
	// copyLifetime is how long a copy is kept after its last launch.
	copyLifetime = 30 * 24 * time.Hour

	preamble = "These are the project's instructions. One with `paths` applies only to those files. " +
		"Before you work in a folder beneath this one, read its own CLAUDE.md if it has one.\n"
)

var (
	importMention = lazy.Regexp(`(?:^|\s)@([^\s#]+)`)
	code          = lazy.Regexp("(?s)```.*?```|`[^`\n]*`")
)

// instructions gathers what Claude would load of a project's, were its settings loaded too.
type instructions struct {
	tried []string // whether or not they exist
	text  strings.Builder
	full  bool
}

func gatherInstructions(at profile.Place) *instructions {
	found := &instructions{}
	top := repositoryTop(at)
	for _, dir := range slices.Backward(at.Upwards()) {
		bounds := dir
		if top != "" && disk.IsWithin(top, dir) {
			bounds = top
		}
		files := []string{filepath.Join(dir, "CLAUDE.md")}
		own := filepath.Join(dir, folder)
		if !isUsers(at, own) {
			files = append(files, filepath.Join(own, "CLAUDE.md"))
		}
		if !slices.ContainsFunc(files, disk.Exists) {
			files = append(files, filepath.Join(dir, "AGENTS.md"))
		}
		if !isUsers(at, own) {
			files = append(files, markdownUnder(filepath.Join(own, "rules"))...)
		}
		for _, file := range append(files, filepath.Join(dir, "CLAUDE.local.md")) {
			found.add(file, bounds)
		}
	}
	return found
}

// add takes a file and its imports. A stranger's link or import must not bring in a file from out of bounds.
func (in *instructions) add(file, bounds string) {
	if in.full || slices.Contains(in.tried, file) {
		return
	}
	in.tried = append(in.tried, file)
	target, err := filepath.EvalSymlinks(file)
	if err != nil || !disk.IsWithin(bounds, target) {
		return
	}
	if !isMarkdown(target) { // such as .env, which a deny rule may cover
		fmt.Fprintf(&in.text, "\nThe instructions include %s. Read it yourself if you need it.\n", file)
		return
	}
	text, err := disk.ReadFile(target)
	if err != nil {
		return
	}
	if in.text.Len()+len(text) > maxInstructions {
		in.full = true
		fmt.Fprintf(&in.text, "\nThere is no room for the rest, from %s on. Read those files yourself.\n", file)
		return
	}
	fmt.Fprintf(&in.text, "\nContents of %s:\n\n%s\n", file, text)
	for _, mention := range importMention().FindAllSubmatch(code().ReplaceAll(text, nil), maxImports) {
		if len(in.tried) < maxImports {
			in.add(filepath.Join(filepath.Dir(file), string(mention[1])), bounds)
		}
	}
}

// copyInstructions returns a directory whose CLAUDE.md has them all, or "" if there are none.
// Adding the project's own directories instead would let Claude read all that is in them unasked.
func copyInstructions(at profile.Place) (string, error) {
	text := gatherInstructions(at).text.String()
	if text == "" {
		return "", nil
	}
	const copies = "claude-instructions"
	kept, err := at.Keep(fmt.Sprintf("%s/%.8x/CLAUDE.md", copies, sha256.Sum256([]byte(at.Dir))), []byte(preamble+text))
	if err != nil {
		return "", fmt.Errorf("copying the project's instructions: %w", err)
	}
	removeOldCopies(filepath.Join(at.DataDir, copies))
	return filepath.Dir(kept), nil
}

func removeOldCopies(copies string) {
	for _, entry := range entriesOf(copies) {
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > copyLifetime {
			_ = os.RemoveAll(filepath.Join(copies, entry.Name())) // the next launch tries again
		}
	}
}
