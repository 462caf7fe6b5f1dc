package wording

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// CommitDigits is how much of a commit's id is shown, as in the daemon's notices.
const CommitDigits = 12

// Changes counts files and lines. It is "" if nothing has changed.
func Changes(c record.Changes) string {
	switch {
	case c.Error != "":
		return "no checkpoint"
	case c.Files == 0:
		return ""
	}
	return fmt.Sprintf("%s +%d -%d", phrase.Plural(c.Files, "file"), c.Added, c.Removed)
}

// BriefChanges is for where there is no room for Sharing.
func BriefChanges(c record.Changes) string {
	if len(c.SharedWith) > 0 {
		return Changes(c) + " (shared)"
	}
	return Changes(c)
}

// Sharing names the threads that may have made some of the changes, or gives "".
func Sharing(c record.Changes) string {
	if len(c.SharedWith) == 0 {
		return ""
	}
	return "Some may be the work of " + phrase.OneOf(c.SharedWith) + ", in the same directory."
}

// Paths lists the files that have changed, safe to print.
func Paths(c record.Changes) string {
	text := term.ExactLine(strings.Join(c.Paths, ", "))
	if more := c.Files - len(c.Paths); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// ChangesCell is a thread's changes in a list, or says that they are merged.
func ChangesCell(t record.Thread) term.Cell {
	words := BriefChanges(t.Changes)
	if words == "" && t.Worktree.Merged != "" && t.Status == record.Idle {
		return term.Cell{Text: "merged", Style: term.Green}
	}
	return term.Cell{Text: words}
}

// LastMerge says where a worktree's work last landed, or gives "".
func LastMerge(w record.Worktree) string {
	if w.Merged == "" {
		return ""
	}
	return fmt.Sprintf("into %s, as %.*s", w.Merged, CommitDigits, w.Commit)
}

var diffStyles = map[byte]term.Style{'+': term.Green, '-': term.Red, '@': term.Cyan}

// DiffStyle is the look of a line of a diff, which must not be empty.
func DiffStyle(line string) term.Style { return diffStyles[line[0]] }
