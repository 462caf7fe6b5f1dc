// Package consent holds a person's rules, and what they make of an approval. It also reads shell, which rules are about.
//
// It does no I/O, and knows nothing of modes, threads or any provider. It is for the daemon's own use.
package consent

import (
	"path"
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// Book is a set of rules. Its zero value is empty.
type Book struct {
	all []*rule // oldest first
	// A line can have thousands of commands, so each is compared only with the rules for its own program.
	byProgram map[string][]*rule
}

type rule struct {
	record.Rule
	command commandPattern
}

// NewBook takes rules that have passed Check.
func NewBook(rules []record.Rule) *Book {
	b := &Book{}
	for _, r := range rules {
		b.Add(r)
	}
	return b
}

// Len is how many rules there are.
func (b *Book) Len() int { return len(b.all) }

// Add takes a rule that has passed Check.
func (b *Book) Add(r record.Rule) {
	added := &rule{Rule: r}
	b.all = append(b.all, added)
	command, err := parseCommandPattern(r.Command)
	if err != nil {
		return // it is about something else
	}
	if b.byProgram == nil {
		b.byProgram = map[string][]*rule{}
	}
	added.command = command
	b.byProgram[command.program()] = append(b.byProgram[command.program()], added)
}

// Remove reports whether there was a rule with this id.
func (b *Book) Remove(id string) bool {
	hasID := func(r *rule) bool { return r.ID == id }
	i := slices.IndexFunc(b.all, hasID)
	if i < 0 {
		return false
	}
	if removed := b.all[i]; removed.Command != "" {
		program := removed.command.program()
		b.byProgram[program] = slices.DeleteFunc(b.byProgram[program], hasID)
	}
	b.all = slices.Delete(b.all, i, i+1)
	return true
}

// Same returns the id of the rule that says just what another does, or "".
func (b *Book) Same(other record.Rule) string {
	for _, r := range b.all {
		other.ID = r.ID
		other.CreatedAt = r.CreatedAt
		if other == r.Rule {
			return r.ID
		}
	}
	return ""
}

// Books are all the rules that apply to one thread.
type Books []*Book

// Approval is what rules are asked about.
type Approval struct {
	Kind record.RequestKind
	Tool string
	provider.Subject
}

// Denial returns a rule that denies any part of an approval, or none.
func (books Books) Denial(a Approval) []record.Rule {
	found := books.find(func(r *rule) bool {
		return r.deniesIn(a) && (matchesTool(r.Tool, a.Tool) || MatchesHost(r.Host, a.Host) ||
			r.Path != "" && slices.ContainsFunc(a.Files, func(f provider.File) bool { return r.matchesFile(a.Dir, f) }))
	})
	for _, command := range a.Commands {
		for words := range startsOf(command) {
			if found == nil {
				found = books.findFor(words[0], func(r *rule) bool { return r.command.resembles(words, command.Loose) && r.deniesIn(a) })
			}
		}
	}
	if found == nil {
		return nil
	}
	return []record.Rule{found.Rule}
}

// Allowance returns the rules that together allow all of an approval, or none. It does not look for a Denial.
func (books Books) Allowance(a Approval) (rules []record.Rule) {
	for _, p := range partsOf(a) {
		found := books.allowing(a, p)
		if found == nil {
			return nil
		}
		if !slices.Contains(rules, found.Rule) {
			rules = append(rules, found.Rule)
		}
	}
	return rules
}

// part is one thing in an approval that needs a rule of its own. One field is set, or for a tool that fetches, the last two.
type part struct {
	command    *provider.ShellCommand
	file       *provider.File
	tool, host string
}

// partsOf gives none for what no rule can allow.
func partsOf(a Approval) (parts []part) {
	switch {
	case !a.Whole:
	case a.Kind == record.RequestCommand:
		for i := range a.Commands {
			if !a.Commands[i].Loose {
				parts = append(parts, part{command: &a.Commands[i]})
			}
		}
	case a.Kind == record.RequestFileChange:
		for i := range a.Files {
			parts = append(parts, part{file: &a.Files[i]})
		}
	default:
		parts = []part{{tool: a.Tool, host: a.Host}}
	}
	return parts
}

func (books Books) allowing(a Approval, p part) *rule {
	switch {
	case p.file != nil:
		return books.find(func(r *rule) bool { return r.Path != "" && r.allowsIn(a) && r.allowsFile(a.Dir, *p.file) })
	case p.command == nil:
		return books.find(func(r *rule) bool {
			return (matchesTool(r.Tool, p.tool) || MatchesHost(r.Host, p.host)) && r.allowsIn(a)
		})
	}
	program := p.command.Words[0]
	if books.findFor(program, func(r *rule) bool { return r.command.mayCover(*p.command) && r.deniesIn(a) }) != nil {
		return nil
	}
	return books.findFor(program, func(r *rule) bool { return r.command.covers(*p.command) && r.allowsIn(a) })
}

// LocalHosts lists the ports of this machine that a rule allows in a directory, which is named as in a Subject.
func (books Books) LocalHosts(dir string) (hosts []string) {
	for _, b := range books {
		for _, r := range b.all {
			name, port := SplitHost(r.Host)
			if port != "" && IsLoopback(name) && r.allowsIn(Approval{Subject: provider.Subject{Dir: dir}}) {
				hosts = append(hosts, r.Host)
			}
		}
	}
	return hosts
}

func (books Books) find(matches func(*rule) bool) *rule {
	for _, b := range books {
		if i := slices.IndexFunc(b.all, matches); i >= 0 {
			return b.all[i]
		}
	}
	return nil
}

func (books Books) findFor(program string, matches func(*rule) bool) *rule {
	for _, b := range books {
		rules := b.byProgram[path.Base(program)]
		if i := slices.IndexFunc(rules, matches); i >= 0 {
			return rules[i]
		}
	}
	return nil
}

// deniesIn reports whether this is a denial for the thread's directory, or for any that the approval reaches.
func (r *rule) deniesIn(a Approval) bool {
	inFile := func(f provider.File) bool { return r.appliesIn(f.Path) }
	return r.Effect == record.Deny && (r.appliesIn(a.Dir) || slices.ContainsFunc(a.Dirs, r.appliesIn) || slices.ContainsFunc(a.Files, inFile))
}

// allowsIn reports whether this is an allowance for the thread's directory, and for all that the approval's commands may run in.
func (r *rule) allowsIn(a Approval) bool {
	return r.Effect == record.Allow && r.appliesIn(a.Dir) && !slices.ContainsFunc(a.Dirs, func(dir string) bool { return !r.appliesIn(dir) })
}

func (r *rule) appliesIn(dir string) bool { return r.Cwd == "" || isWithin(r.Cwd, dir) }
