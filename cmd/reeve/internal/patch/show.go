package patch

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// Show is for a person: it spells out what is invisible, and leaves out the bytes of binary files.
func Show(console *term.Console, patch string) {
	const (
		inHeader = iota
		inHunk
		inBinary
	)
	part := inHeader
	for line := range strings.Lines(patch) {
		style := wording.DiffStyle(line)
		// Every line of a file's own has a mark before it, and so cannot be taken for one of these.
		switch {
		case strings.HasPrefix(line, "diff --git "):
			part = inHeader
		case part == inBinary:
			continue
		case line == "GIT binary patch\n":
			part = inBinary
			line = "It is binary, and only a pipe gets its bytes."
			style = term.Dim
		case line[0] == '@':
			part = inHunk
		}
		if part == inHeader {
			style = term.Bold
		}
		console.Linef("%s", console.Paint(style, term.Exact(strings.TrimSuffix(line, "\n"))))
	}
}

var fileStyles = map[string]term.Style{"added": term.Green, "deleted": term.Red, "renamed": term.Cyan}

// ShowFiles makes no table, which would shorten a long name.
func ShowFiles(console *term.Console, files []record.FileChange) {
	width := 0
	for _, file := range files {
		width = max(width, len(lineCounts(file)))
	}
	for _, file := range files {
		name := file.Path
		if file.OldPath != "" {
			name = file.OldPath + " → " + name
		}
		if file.OldMode != "" && file.NewMode != "" && file.OldMode != file.NewMode {
			name += " (mode " + file.OldMode + " → " + file.NewMode + ")"
		}
		status := console.Paint(fileStyles[file.Status], fmt.Sprintf("%-*s", len("modified"), file.Status))
		console.Linef("%s  %-*s  %s", status, width, lineCounts(file), term.ExactLine(name))
	}
	console.Block("", term.Bold, wording.Changes(record.SumOf(files)))
}

func lineCounts(file record.FileChange) string {
	if file.Binary {
		return "binary"
	}
	return fmt.Sprintf("+%d -%d", file.Added, file.Removed)
}
