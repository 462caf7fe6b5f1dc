package editor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

const noFile = "/dev/null"

// diffsOf turns a unified diff into ACP's, one for each hunk. Those have only a path and two texts. So it gives
// none, and says so, if they would leave out anything: a deletion, a move, a mode, a remark or an invisible character.
func diffsOf(unified, cwd string) (diffs []object, isExact bool) {
	if term.Exact(unified) != unified {
		return nil, false
	}
	for lines := slices.Collect(strings.Lines(unified)); len(lines) > 0; {
		if len(lines) < 3 {
			return nil, false
		}
		from, hasFrom := strings.CutPrefix(strings.TrimSuffix(lines[0], "\n"), "--- ")
		to, hasTo := strings.CutPrefix(strings.TrimSuffix(lines[1], "\n"), "+++ ")
		if !hasFrom || !hasTo || from != to && from != noFile || to == noFile || strings.Contains(to, "\t") {
			return nil, false
		}
		if !filepath.IsAbs(to) {
			to = filepath.Join(cwd, to)
		}
		lines = lines[2:]
		for isFirst := true; isFirst || len(lines) > 0 && strings.HasPrefix(lines[0], "@@"); isFirst = false {
			h, isWhole := readHunk(lines)
			if !isWhole {
				return nil, false
			}
			diff := object{"type": "diff", "path": to, "newText": strings.Join(h.after, "")}
			if from != noFile {
				diff["oldText"] = strings.Join(h.before, "")
			}
			diffs = append(diffs, diff)
			lines = lines[h.length:]
		}
	}
	return diffs, true
}

type hunk struct {
	before, after []string
	length        int // in the diff's lines
}

// readHunk goes by the counts in its header, since a line of the file may look like one of the diff's own.
func readHunk(lines []string) (h hunk, isWhole bool) {
	header := strings.Fields(lines[0])
	if len(header) < 4 || header[0] != "@@" {
		return h, false
	}
	before, after := countIn(header[1]), countIn(header[2])
	for h.length = 1; len(h.before) != before || len(h.after) != after; h.length++ {
		if h.length == len(lines) {
			return h, false
		}
		mark, text := lines[h.length][0], lines[h.length][1:]
		if h.length+1 < len(lines) && strings.HasPrefix(lines[h.length+1], `\`) { // no newline at the end of the file
			text = strings.TrimSuffix(text, "\n")
			h.length++
		}
		switch mark {
		case ' ':
			h.before = append(h.before, text)
			h.after = append(h.after, text)
		case '-':
			h.before = append(h.before, text)
		case '+':
			h.after = append(h.after, text)
		default:
			return h, false
		}
	}
	return h, true
}

// countIn reads a range such as -3,7. It gives -1 for anything else.
func countIn(lineRange string) int {
	_, count, _ := strings.Cut(lineRange, ",")
	n, err := strconv.Atoi(cmp.Or(count, "1"))
	if err != nil {
		return -1
	}
	return n
}
