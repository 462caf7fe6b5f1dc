package main

import (
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// howToRaise names the command that raises the budget of a thread's family.
func howToRaise(t record.Thread) string {
	top, flag := wording.Handle(t), "--max-tokens COUNT"
	if t.Family != "" {
		top = t.Family
	}
	if (record.Budget{MaxCost: t.MaxCost}).IsReachedBy(t.TotalUsage()) {
		flag = "--max-cost DOLLARS"
	}
	return "'reeve set " + top + " " + flag + "'"
}
