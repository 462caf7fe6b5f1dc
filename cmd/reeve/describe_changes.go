package main

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// commitDigits is how much of a commit's id is shown, as in the daemon's notices.
const commitDigits = 12

// changeWords counts files and lines. It is "" if nothing has changed.
func changeWords(c record.Changes) string {
	switch {
	case c.Error != "":
		return "no checkpoint"
	case c.Files == 0:
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", plural(c.Files, "file"), c.Added, c.Removed)
}

// briefChanges is for where there is no room for sharingWords.
func briefChanges(c record.Changes) string {
	if len(c.SharedWith) > 0 {
		return changeWords(c) + " (shared)"
	}
	return changeWords(c)
}

func sharingWords(c record.Changes) string {
	if len(c.SharedWith) == 0 {
		return ""
	}
	return "Some may be the work of " + oneOf(c.SharedWith) + ", in the same directory."
}

// pathWords is safe to print.
func pathWords(c record.Changes) string {
	text := term.ExactLine(strings.Join(c.Paths, ", "))
	if more := c.Files - len(c.Paths); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
