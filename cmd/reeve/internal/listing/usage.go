package listing

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// Usage prints a report's rows above their total.
func (p *Printer) Usage(by record.Grouping, report record.UsageReport, total record.UsageRow) {
	if len(report.Items) == 0 {
		p.err.Hint("No spending has been reported.")
		return
	}
	headings := []string{strings.ToUpper(string(by)), "INPUT", "CACHED", "OUTPUT", "COST", "UNPRICED"}
	if by == record.ByThread || by == record.ByFamily {
		headings = append(headings, "TITLE")
	}
	var rows [][]term.Cell
	for _, row := range report.Items {
		rows = append(rows, usageCells(row, term.Plain))
	}
	p.out.Table(headings, append(rows, usageCells(total, term.Bold)))
	if report.More > 0 {
		p.err.Hint(fmt.Sprintf("The total includes %d more: a higher --limit shows them.", report.More))
	}
	if total.UnpricedTokens > 0 {
		p.err.Hint("The cost leaves out " + phrase.Count(total.UnpricedTokens) + " unpriced tokens, whose providers reported none.")
	}
}

func usageCells(row record.UsageRow, style term.Style) (cells []term.Cell) {
	if row.Deleted {
		row.Title = "(deleted)"
	}
	for _, text := range []string{
		cmp.Or(row.Name, row.Key), countOrDash(row.InputTokens), countOrDash(row.CachedInputTokens), countOrDash(row.OutputTokens),
		cmp.Or(phrase.Dollars(row.CostUSD), "-"), countOrDash(row.UnpricedTokens), row.Title,
	} {
		cells = append(cells, term.Cell{Text: text, Style: style})
	}
	return cells
}

func countOrDash(tokens int64) string {
	if tokens == 0 {
		return "-"
	}
	return phrase.Count(tokens)
}
