// Package listing lays records out for a person: as tables, as a tree, or one in full.
//
// It is given what it is to print, and asks the daemon only for notes that it can do without. It knows no flag, and no JSON.
package listing

import (
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Printer prints records on one console, and hints on another.
type Printer struct {
	daemon   *client.Client
	out, err *term.Console
}

// New returns one that prints records on out.
func New(daemon *client.Client, out, hints *term.Console) *Printer {
	return &Printer{daemon: daemon, out: out, err: hints}
}

// minSummary is the width that a summary keeps however deep in the tree it is.
const minSummary = 20
