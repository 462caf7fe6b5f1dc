// Package examine works out what an approval would allow: it reads the shell line, and follows the links in its paths.
//
// It runs in the shim, where the files are. It decides nothing, and names no provider.
package examine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

const (
	// maxMoves is how many times a line may change directory. Each doubles the places where it may then be.
	maxMoves = 4
	// maxFiles is how many files of one request are looked at. No mode or rule allows one that has more.
	maxFiles = 10_000
)

// Examiner is one session's.
type Examiner struct {
	dir      string // as the thread names it
	realDir  string
	checkout disk.Checkout
	Protected
}

// New is for a session in a directory.
func New(dir string, protected Protected) *Examiner {
	return &Examiner{dir: dir, realDir: disk.Real(dir), checkout: disk.CheckoutOf(dir), Protected: protected}
}

// Place is what all the session's subjects share.
func (e *Examiner) Place() provider.Subject {
	return provider.Subject{Dir: e.checkout.InRepository(e.realDir), Project: e.checkout.Repository}
}

// Wrap returns a codec whose approvals have their subjects.
func (e *Examiner) Wrap(codec provider.Codec) provider.Codec { return examined{codec, e} }

type examined struct {
	provider.Codec
	*Examiner
}

func (c examined) Encode(command provider.Command) provider.Step {
	return c.examineAll(c.Codec.Encode(command))
}

func (c examined) Decode(line []byte) (provider.Step, error) {
	step, err := c.Codec.Decode(line)
	return c.examineAll(step), err
}

func (e *Examiner) examineAll(step provider.Step) provider.Step {
	for i, event := range step.Events {
		if asked, isAsked := event.Fact.(provider.Asked); isAsked && asked.Kind.Approval() {
			step.Events[i].Fact = e.Examine(asked)
		}
	}
	return step
}

// Examine gives an approval its Subject, and says what allowing it for the session covers.
func (e *Examiner) Examine(asked provider.Asked) provider.Asked {
	subject := e.Place()
	subject.Whole = !asked.Partial && len(asked.Locations) <= maxFiles
	subject.Host, _ = consent.CheckHost(asked.Host) // what is no host matches no rule
	cwd := e.dir
	if asked.Cwd != "" {
		cwd = absolute(e.dir, asked.Cwd)
	}
	if asked.Kind == record.RequestCommand {
		e.addLine(&subject, asked.Command, cwd)
	}
	if len(asked.Locations) > 0 {
		isProtected := e.protectionCheck()
		for _, location := range asked.Locations[:min(len(asked.Locations), maxFiles)] {
			subject.Files = append(subject.Files, e.filesOf(absolute(cwd, location), isProtected)...)
			// Providers differ in what they make of these.
			subject.Whole = subject.Whole && location != "" && !strings.HasPrefix(location, "~")
		}
	}
	if asked.Kind == record.RequestFileChange && len(asked.Scopes) > 0 {
		for _, f := range subject.Files { // or a grant would follow a link that has since been put in a file's place
			asked.Scopes = append(asked.Scopes, "file/"+f.Path)
		}
	}
	asked.Subject = subject
	asked.Covers = coveredBy(asked)
	return asked
}

// absolute does not clean the path: where ".." leads depends on the links before it.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

func (e *Examiner) addLine(subject *provider.Subject, text, cwd string) {
	line := consent.ReadLine(text)
	subject.Commands = line.Commands
	subject.Whole = subject.Whole && line.Plain && len(line.Moves) <= maxMoves
	dirs := []string{cwd}
	for _, move := range line.Moves[:min(len(line.Moves), maxMoves)] {
		for _, from := range dirs { // any earlier cd may have failed, or been in a subshell
			dirs = append(dirs, absolute(from, move))
		}
	}
	for _, dir := range dirs {
		for _, reading := range readingsOf(dir) {
			subject.Dirs = append(subject.Dirs, e.checkout.InRepository(reading))
		}
	}
	slices.Sort(subject.Dirs)
	subject.Dirs = slices.Compact(subject.Dirs)
}

// readingsOf gives where the kernel would go, and where a program would that first drops each "..".
func readingsOf(path string) []string {
	if filepath.Clean(path) == path {
		return []string{disk.Real(path)}
	}
	return slices.Compact([]string{disk.Real(path), disk.Real(filepath.Clean(path))})
}

// filesOf also gives the name by which a link in the directory is reached, since a rule may know it by that.
func (e *Examiner) filesOf(path string, isProtected func(string) bool) (files []provider.File) {
	names := readingsOf(path)
	for _, dir := range []string{e.dir, e.realDir} {
		relative, err := filepath.Rel(dir, path)
		if named := filepath.Join(e.realDir, relative); err == nil && filepath.IsLocal(relative) && !slices.Contains(names, named) {
			names = append(names, named)
		}
	}
	for _, name := range names {
		// A file that has another name may be outside by that one.
		inside := disk.IsWithin(e.realDir, name) && !disk.HasOtherNames(name)
		files = append(files, provider.File{Path: e.checkout.InRepository(name), Inside: inside, Protected: isProtected(name)})
	}
	return files
}

func coveredBy(asked provider.Asked) string {
	switch {
	case !slices.Contains(asked.Decisions, record.AllowSession):
		return ""
	case len(asked.Scopes) == 0:
		return "whatever the agent itself takes that to mean"
	case asked.Kind == record.RequestCommand:
		return "this very command, in the same directory"
	case asked.NamesTool:
		return "every call of " + asked.Tool
	case len(asked.Locations) > 0 && asked.Diff != "" && asked.Covers == "", asked.Kind == record.RequestFileChange:
		return "any change to " + strings.Join(asked.Locations, ", ")
	}
	return cmp.Or(asked.Covers, "this very call, with the same input")
}
