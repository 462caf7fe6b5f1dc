package consent

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// maxProposed is how many rules a person is asked to read at once.
const maxProposed = 8

// Propose returns the rules that it would take, beside these, to allow an approval always: or none, if no safe ones would.
// namesTool says that its Tool is one tool, and not a kind of them.
func (books Books) Propose(a Approval, namesTool bool) (proposed []record.Rule) {
	for _, p := range partsOf(a) {
		if books.allowing(a, p) != nil {
			continue
		}
		r := record.Rule{Effect: record.Allow, Cwd: a.Project}
		switch {
		case p.command != nil:
			r.Command = patternFor(*p.command)
		case p.file != nil && !strings.ContainsAny(p.file.Path, "*?"):
			r.Path = p.file.Path
		case p.host != "":
			r.Host = withoutWebPort(p.host)
		case namesTool && !strings.Contains(p.tool, "*"):
			r.Tool = p.tool
		}
		r, err := Check(r)
		if err != nil || len(proposed) == maxProposed {
			return nil
		}
		if !slices.Contains(proposed, r) {
			proposed = append(proposed, r)
		}
	}
	if append(Books{NewBook(proposed)}, books...).Allowance(a) == nil {
		return nil
	}
	return proposed
}

func patternFor(c provider.ShellCommand) string {
	for _, task := range tasks {
		if !strings.HasPrefix(task, c.Words[0]) {
			continue
		}
		p := commandPattern{words: strings.Fields(task), more: true}
		if p.covers(c) {
			return p.String()
		}
	}
	if isWrapper(c.Words[0]) || isInterpreter(c.Words[0]) && !runsOneScript(c.Words[1:]) {
		return ""
	}
	return commandPattern{words: c.Words}.String()
}

// runsOneScript tells "python build.py" from the ways in which an interpreter would take its work from its input, which no rule sees.
func runsOneScript(script []string) bool {
	if len(script) > 0 && script[0] == "-m" {
		return len(script) > 1
	}
	return len(script) > 0 && !isOption(script[0]) && strings.Contains(script[0], ".") && !strings.HasPrefix(script[0], "/dev/")
}

func withoutWebPort(host string) string {
	name, port := SplitHost(host)
	_, err := netip.ParseAddr(name)
	if isName := err != nil && !IsLoopback(name); isName && (port == "80" || port == "443") {
		return name
	}
	return host
}
