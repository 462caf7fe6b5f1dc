package ledger

import (
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// leaveToStore drops the long text of a record that may wait for hours, once a commit has it. The store
// keeps what the first commit had. What is left is a copy, since a part of a string holds on to all of it.
func leaveToStore(r record.Record) {
	switch r := r.(type) {
	case *record.Run:
		if r.Status != record.Queued || r.PromptTruncated {
			return
		}
		*r = r.Preview()
		if r.PromptTruncated {
			r.Prompt = strings.Clone(r.Prompt)
		}
	case *record.Request:
		// These are only shown. The rules and an answer need the rest whole.
		shown := record.Request{Ask: record.Ask{Title: r.Title, Diff: r.Diff, Plan: r.Plan, Input: r.Input}}.Preview()
		if shown.Truncated {
			r.Title = strings.Clone(shown.Title)
			r.Diff = strings.Clone(shown.Diff)
			r.Plan = strings.Clone(shown.Plan)
			r.Input = shown.Input
			r.Truncated = true
		}
	}
}
