package listing

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// Models prints a table of a provider's.
func (p *Printer) Models(models []record.Model) {
	var rows [][]term.Cell
	for _, m := range models {
		id, name := term.Cell{Text: m.ID}, m.Name
		if name == m.ID {
			name = ""
		}
		if m.Default {
			id.Style = term.Bold
			name = phrase.Dotted("the default", name)
		}
		about := phrase.Dotted(name, m.Description, phrase.Labelled("efforts:", phrase.List(m.Efforts)))
		rows = append(rows, []term.Cell{id, {Text: about}})
	}
	p.out.WrappingTable([]string{"MODEL", "ABOUT"}, rows)
}
