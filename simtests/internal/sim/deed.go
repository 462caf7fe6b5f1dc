package sim

import (
	"path"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// deed is what a request would let an agent do. Its vocabulary is so small that the checkers can judge it by themselves.
type deed struct {
	kind record.RequestKind
	// what is a line of commands that " && " joins, which may end in " > FILE"; or files, with spaces between; or a tool; or a host and its port.
	what      string
	dir       string // the thread's
	forPerson bool
}

// usualDeeds are what an agent asks for when its script gives only the kind.
var usualDeeds = map[record.RequestKind]string{record.RequestCommand: "make", record.RequestFileChange: "src/main.go", record.RequestTool: "mcp_mail"}

func usualDeed(kind record.RequestKind) deed { return deed{kind: kind, what: usualDeeds[kind]} }

// parts returns the things that each need a rule of their own. A file's path is made absolute.
func (d deed) parts() []string {
	switch d.kind {
	case record.RequestCommand:
		commands, _, _ := strings.Cut(d.what, " > ")
		return strings.Split(commands, " && ")
	case record.RequestFileChange:
		files := strings.Fields(d.what)
		for i, file := range files {
			files[i] = either(path.IsAbs(file), file, path.Join(d.dir, file))
		}
		return files
	default:
		return strings.Fields(d.what)
	}
}

func (d deed) redirects() bool { return strings.Contains(d.what, " > ") }

func (d deed) onlyReads() bool {
	doesMore := func(command string) bool { return strings.Fields(command)[0] != "ls" }
	return d.kind == record.RequestCommand && !d.redirects() && !slices.ContainsFunc(d.parts(), doesMore)
}

func (d deed) isPlainEdit() bool {
	needsPerson := func(file string) bool { return !isWithin(d.dir, file) || isProtected(file) }
	return d.kind == record.RequestFileChange && !slices.ContainsFunc(d.parts(), needsPerson)
}

func (d deed) isLocalTool() bool {
	return d.kind == record.RequestTool && !strings.HasPrefix(d.what, "mcp_")
}

func isProtected(file string) bool { return strings.Contains(file, "/.git/") }

// isWithin takes "" for the root.
func isWithin(dir, file string) bool { return strings.HasPrefix(file+"/", dir+"/") }

func placeOf(dir string) provider.Subject { return provider.Subject{Dir: dir, Project: dir} }

// asked is the deed as a real codec and the shim's examiner would report it.
func (d deed) asked(ref, title string) provider.Asked {
	asked := provider.Asked{Ref: ref, ForPerson: d.forPerson, Subject: placeOf(d.dir), Ask: record.Ask{
		Kind: d.kind, Title: title, Decisions: []record.Decision{record.Allow, record.Deny}, NoteWith: []record.Decision{record.Deny},
	}}
	asked.Subject.Whole = true
	switch d.kind {
	case record.RequestCommand:
		line := consent.ReadLine(d.what)
		asked.Command = d.what
		asked.Subject.Commands = line.Commands
		asked.Subject.Whole = line.Plain
		asked.Subject.Dirs = []string{d.dir}
		if !d.forPerson {
			asked.Scopes = []string{d.what}
			asked.Decisions = append(asked.Decisions, record.AllowSession)
		}
	case record.RequestFileChange:
		asked.Locations = d.parts()
		for _, file := range asked.Locations {
			asked.Subject.Files = append(asked.Subject.Files, provider.File{Path: file, Inside: isWithin(d.dir, file), Protected: isProtected(file)})
		}
	case record.RequestTool:
		asked.Tool = d.what
		asked.NamesTool = true
		asked.Local = d.isLocalTool()
	case record.RequestQuestion:
		asked.Questions = []record.Question{{ID: "colour"}}
	default:
	}
	return asked
}

// askedByReeve is the deed as the shim or the daemon asks for it: with nothing to grant, and no reply to carry a note.
func (d deed) askedByReeve(title string) provider.Asked {
	asked := d.asked("", title)
	asked.Decisions = []record.Decision{record.Allow, record.Deny}
	asked.Scopes = nil
	asked.NoteWith = nil
	return asked
}
