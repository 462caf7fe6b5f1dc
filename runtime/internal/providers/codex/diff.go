package codex

import (
	"cmp"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// change is one file of a patch. Its Diff is hunks without a header for an
// update, and the file's plain content for an addition or a deletion.
type change struct {
	Path string     `json:"path"`
	Kind changeKind `json:"kind"`
	Diff string     `json:"diff"`
}

type changeKind struct {
	Type     string `json:"type"`
	MovePath string `json:"move_path"`
}

func changeTitle(changes []change) string {
	parts := make([]string, len(changes))
	for i, c := range changes {
		parts[i] = c.Kind.Type + " " + c.Path
		if c.Kind.MovePath != "" {
			parts[i] = "move " + c.Path + " to " + c.Kind.MovePath
		}
	}
	return strings.Join(parts, ", ")
}

func changedFiles(changes []change) (files []string) {
	for _, c := range changes {
		files = append(files, c.Path)
		if c.Kind.MovePath != "" {
			files = append(files, c.Kind.MovePath)
		}
	}
	return files
}

func unifiedDiff(changes []change) string {
	const absent = "/dev/null"
	var parts []string
	for _, c := range changes {
		switch c.Kind.Type {
		case "add":
			parts = append(parts, wire.Diff(absent, c.Path, "", c.Diff))
		case "delete":
			parts = append(parts, wire.Diff(c.Path, absent, c.Diff, ""))
		default:
			hunks := strings.TrimSuffix(c.Diff, "\n\nMoved to: "+c.Kind.MovePath)
			parts = append(parts, wire.DiffHeader(c.Path, cmp.Or(c.Kind.MovePath, c.Path)), hunks)
			if hunks != "" && !strings.HasSuffix(hunks, "\n") {
				parts = append(parts, "\n")
			}
		}
	}
	return strings.Join(parts, "")
}
