package providers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

const (
	// maxNames is how many different names in a project's programs are tried as those of its files.
	maxNames = 2000
	// maxBases is how many of the directories among them are searched in turn.
	maxBases = 8
)

// A path is a word, which may have escaped spaces, or all that is between two quotes.
var (
	word   = lazy.Regexp(`(?:[\pL\pN_@+./-]|\\+ )+`)
	quoted = lazy.Regexp(`[^"'\\\n]+`)
)

// dataExtensions are those of files that a command is only given, and that may change all the time.
var dataExtensions = []string{".log", ".txt", ".md", ".jsonl", ".csv", ".db", ".sqlite", ".lock", ".pid", ".out"}

// scriptsOf returns the files of the project's that its programs name. A hook that only calls one
// changes when that does, and an agent that may edit files could otherwise change it unasked.
func scriptsOf(programs []record.Program, checkout, dir string) (scripts []string) {
	names := namesIn(programs)
	bases := slices.Compact([]string{dir, checkout})
	for i := 0; i < len(bases); i++ { // a command may change to a directory that it names
		for _, name := range names {
			path := name
			if !filepath.IsAbs(name) {
				path = filepath.Join(bases[i], name)
			}
			if !disk.IsWithin(checkout, path) {
				continue
			}
			info, err := os.Stat(path)
			switch {
			case err != nil:
			case info.IsDir() && len(bases) < maxBases && !slices.Contains(bases, path):
				bases = append(bases, path)
			case info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || !slices.Contains(dataExtensions, filepath.Ext(path))):
				scripts = append(scripts, path)
			}
		}
	}
	slices.Sort(scripts)
	// A program's own file counts only by the part that is shown.
	return slices.DeleteFunc(slices.Compact(scripts), func(path string) bool {
		return slices.ContainsFunc(programs, func(p record.Program) bool { return p.File == path })
	})
}

func namesIn(programs []record.Program) (names []string) {
	seen := map[string]bool{"": true}
	add := func(name string) {
		_, afterVariable, _ := strings.Cut(name, "/") // as in $PROJECT/check.sh
		for _, name := range []string{name, afterVariable} {
			if !seen[name] && len(names) < maxNames {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	for _, program := range programs {
		for _, name := range word().FindAllString(program.Text, -1) {
			add(strings.ReplaceAll(name, `\`, ""))
		}
		for _, name := range quoted().FindAllString(program.Text, -1) {
			add(name)
		}
	}
	return names
}
