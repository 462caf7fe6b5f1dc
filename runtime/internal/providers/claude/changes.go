package claude

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// maxDiffedFile is the size of the largest file that is fetched for a diff, in bytes.
const maxDiffedFile = 1 << 20

// change is the input of Edit or of Write.
type change struct {
	Path    string  `json:"file_path"`
	Content *string `json:"content"`
	Old     string  `json:"old_string"`
	New     string  `json:"new_string"`
	All     bool    `json:"replace_all"`
}

type file struct {
	Contents  string `json:"contents"`
	Truncated bool   `json:"truncated"`
}

// askAboutChange first has Claude read the file: the request does not say where an edit falls, or what a write replaces.
func (c *codec) askAboutChange(step *provider.Step, id json.RawMessage, p permission, asked provider.Asked) error {
	var ch change
	if err := wire.UnmarshalInput(p.Input, &ch); err != nil {
		return err
	}
	p.Input = nil // or the whole line would be kept until the answer
	asked = c.openChange(id, p, asked, ch.Path)

	read := object{"subtype": "read_file", "path": ch.Path, "max_bytes": maxDiffedFile}
	call(c, step, read, func(step *provider.Step, f file, err error) {
		if c.requests.Ref(id) != asked.Ref {
			return // withdrawn meanwhile
		}
		// Claude refuses alike a file that is missing and one that is out of bounds, but gives a reason for asking about the second.
		missing := err != nil && p.Reason == ""
		switch after, applies := ch.apply(f.Contents); {
		case applies && missing:
			asked.Diff = wire.Diff("/dev/null", ch.Path, "", after)
		case applies && err == nil && !f.Truncated:
			asked.Diff = wire.Diff(ch.Path, ch.Path, f.Contents, after)
		default:
			asked.Diff = ch.blindDiff()
		}
		step.Emit(p.speaker(), asked)
	})
	return nil
}

func (c *codec) askAboutNotebook(step *provider.Step, id json.RawMessage, p permission, asked provider.Asked) error {
	var input struct {
		Path string `json:"notebook_path"`
	}
	if err := wire.UnmarshalInput(p.Input, &input); err != nil {
		return err
	}
	asked.Tool = p.Tool
	asked.Input = bytes.Clone(p.Input)
	step.Emit(p.speaker(), c.openChange(id, p, asked, input.Path))
	return nil
}

// openChange puts Claude's reason in the scope, since that changes if the path comes to lead out of the project.
func (c *codec) openChange(id json.RawMessage, p permission, asked provider.Asked, path string) provider.Asked {
	asked.Kind = record.RequestFileChange
	if !slices.Contains(asked.Locations, path) {
		asked.Locations = append(asked.Locations, path)
	}
	if path != "" { // Claude has made it absolute
		asked.Scopes = []string{wire.Scope("file", path, p.Reason, p.Path)}
	}
	return c.openApproval(id, p, asked)
}

func (ch change) apply(before string) (after string, applies bool) {
	switch {
	case ch.Content != nil:
		return *ch.Content, true
	case ch.Old == "":
		return ch.New, before == ""
	case ch.All && strings.Count(before, ch.Old)*len(ch.New) > maxDiffedFile:
		return "", false // the product of two sizes could be more than all memory
	case ch.All:
		after = strings.ReplaceAll(before, ch.Old, ch.New)
	case ch.New == "" && !strings.HasSuffix(ch.Old, "\n") && strings.Contains(before, ch.Old+"\n"):
		after = strings.Replace(before, ch.Old+"\n", "", 1) // Claude deletes the line's end along with it
	default:
		after = strings.Replace(before, ch.Old, ch.New, 1)
	}
	return after, strings.Contains(before, ch.Old)
}

// blindDiff shows what the request alone says, and admits that in its header.
func (ch change) blindDiff() string {
	if ch.Content != nil {
		return wire.Diff(ch.Path+"\t(whatever it holds is replaced)", ch.Path, "", *ch.Content)
	}
	place := "\t(somewhere in the file)"
	if ch.All {
		place = "\t(everywhere in the file)"
	}
	return wire.Diff(ch.Path+place, ch.Path, ch.Old+"\n", ch.New+"\n")
}
