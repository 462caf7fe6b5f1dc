package service

import (
	_ "embed"
	"html"
	"os"
	"slices"
	"strings"
)

// This file fills in the files that define a service. It does without text/template, whose use
// anywhere keeps the linker from dropping unused methods, and so makes the whole program larger.

var (
	//go:embed reeve.service
	unit string
	//go:embed reeve.plist
	plist string
)

// fill replaces each ${name} in a form.
func fill(form string, values map[string]string) string {
	return os.Expand(form, func(name string) string { return values[name] })
}

func (r Role) arguments(spec Spec) []string {
	return slices.Concat(r.command(), []string{"--data", spec.DataDir}, spec.Flags)
}

// stopped is what exits with 0.
func (r Role) stopped() string {
	if r == Worker {
		return "A worker that its daemon has removed or refused"
	}
	return `"reeve shutdown"`
}

func defineUnit(role Role, spec Spec) string {
	values := map[string]string{
		"name":      string(role),
		"commands":  "ExecStart=" + command(spec.Program, role.arguments(spec)...),
		"path":      quote("PATH=" + spec.Path),
		"restarted": role.stopped() + " exits with 0, and stays down.",
	}
	if role == Worker {
		values["description"] = "as a worker for another machine's daemon"
		values["signalled"] = "Only the worker is signalled. Its agents outlast it, so that a restart costs no turn."
	} else {
		values["description"] = "the supervisor of coding agents"
		values["signalled"] = "Only the daemon is signalled. It ends the agents itself when it is stopped, and they outlast it when it crashes."
		values["commands"] += "\nExecReload=" + command(spec.Program, "restart", "--data", spec.DataDir)
		values["restarted"] += " A full disk is tried again until there is room."
	}
	return fill(unit, values)
}

func definePlist(role Role, spec Spec) string {
	var words []string
	for _, word := range append([]string{spec.Program}, role.arguments(spec)...) {
		words = append(words, "<string>"+html.EscapeString(word)+"</string>")
	}
	return fill(plist, map[string]string{
		"name": string(role), "command": strings.Join(words, "\n\t\t"), "stopped": role.stopped(),
		"path": html.EscapeString(spec.Path), "home": html.EscapeString(spec.Home),
	})
}

// quote keeps a word as text in a unit, argument does so in a command there, and command for a whole one.
func quote(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
}

func argument(word string) string { return strings.ReplaceAll(quote(word), "$", "$$") }

func command(program string, args ...string) string {
	words := []string{quote(program)} // in which no variable is expanded
	for _, word := range args {
		words = append(words, argument(word))
	}
	return strings.Join(words, " ")
}
