package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/demo"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

// stderrLines is how many of a provider's last lines are shown. The JSON has more.
const stderrLines = 15

// Providers says whether each starts, and what to do about those that do not.
func (p *Printer) Providers(diagnoses []runtime.Diagnosis) {
	var rows [][]term.Cell
	for _, d := range diagnoses {
		rows = append(rows, diagnosisRow(d))
	}
	p.out.Table([]string{"PROVIDER", "VERSION", "TESTED", "STATUS"}, rows)

	for _, d := range diagnoses {
		if !d.OK {
			p.explainDiagnosis(d)
		}
	}
	switch {
	case slices.ContainsFunc(diagnoses, func(d runtime.Diagnosis) bool { return d.Available && d.OK && d.Name != demo.Provider }):
		p.err.Hint("\nReady means that it completed a handshake. No prompt was sent, so a wrong key, a model that\n" +
			"you lack, or a login that has expired or was never made may show only in the first run.")
	case slices.ContainsFunc(diagnoses, func(d runtime.Diagnosis) bool { return !d.Available && d.OK }):
		p.err.Hint("\nThe demo is a script. For real work you need one of the others: 'reeve doctor PROVIDER' says how to install it.")
	}
}

func diagnosisRow(d runtime.Diagnosis) []term.Cell {
	status := term.Cell{Text: strings.ReplaceAll(d.Status, "_", " "), Style: term.Green}
	version := term.Cell{Text: cmp.Or(d.Version, "-")}
	switch {
	case !d.OK:
		status.Style = term.Red
	case !d.Available:
		status.Style = term.Dim
	case d.TestedVersion != "" && d.Version != d.TestedVersion:
		status.Text += ", at a version that is not tested"
		version.Style = term.Yellow
	case !d.AsksVerified:
		status.Text += ", but make sure that it asks before it acts"
	}
	if d.Default {
		status.Text += " (the default)"
	}
	return []term.Cell{{Text: d.Name}, version, {Text: cmp.Or(d.TestedVersion, "-")}, status}
}

func (p *Printer) explainDiagnosis(d runtime.Diagnosis) {
	p.out.Linef("\n%s", p.out.Paint(term.Bold, term.Line(d.Name)))
	p.out.Block("  ", term.Red, term.Line(d.Problem))
	if lines := strings.Split(d.Stderr, "\n"); d.Stderr != "" {
		p.out.Block("  ", term.Plain, "The end of its stderr:")
		p.out.Quote(term.Dim, term.Exact(strings.Join(lines[max(0, len(lines)-stderrLines):], "\n")))
	}
	for _, advice := range d.Advice {
		p.out.Block("  ", term.Plain, term.Line(advice))
	}
}

// Enforcement says which guards this machine has.
func (p *Printer) Enforcement(e runtime.Enforcement) {
	guards := []struct {
		runtime.Guard
		name, with, without string
	}{
		{e.NoWrites, "read-only", "the kernel forbids writing", "only what the agent asks about is denied"},
		{e.Sandbox, "auto", "it runs in a sandbox", "the mode is refused"},
		{e.Limits, "session limits", "memory and processes can be capped", "they cannot be set"},
	}
	var rows [][]term.Cell
	for _, g := range guards {
		status := term.Cell{Text: "enforced: " + g.with, Style: term.Green}
		if !g.Enforced {
			status = term.Cell{Text: "not enforced: " + g.without, Style: term.Yellow}
		}
		rows = append(rows, []term.Cell{{Text: g.name}, status})
	}
	p.out.Linef("")
	p.out.Table([]string{"GUARD", "ON THIS MACHINE"}, rows)
	for _, g := range guards {
		if !g.Enforced {
			p.out.Linef("\n%s", p.out.Paint(term.Bold, g.name))
			p.out.Block("  ", term.Plain, term.Line(g.Problem))
		}
	}
}
