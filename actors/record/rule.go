package record

import (
	"cmp"
	"time"
)

// KindRule is the prefix of a rule's id. A rule belongs to no thread, and so is not among Kinds.
const KindRule Kind = "rul"

// Rule decides approvals without a person. It has one of Command, Tool, Path and Host.
type Rule struct {
	ID        string    `json:"id,omitempty" readOnly:"true" doc:"Absent until it is added."`
	Effect    Decision  `json:"effect" enum:"allow,deny"`
	Command   string    `json:"command,omitempty" doc:"A command's words, quoted as in a shell. A final * stands for any further arguments."`
	Tool      string    `json:"tool,omitempty" doc:"A tool's name, as requests have it. A final * stands for any ending."`
	Path      string    `json:"path,omitempty" doc:"A file or folder, in whose names * and ? are wildcards. One that is not absolute matches at any depth."`
	Host      string    `json:"host,omitempty" doc:"A name or address, with a port or for any. A leading *. stands for any name beneath."`
	Cwd       string    `json:"cwd,omitempty" doc:"It applies only in this directory and beneath, in any worktree of its repository."`
	CreatedAt time.Time `json:"created_at,omitzero" required:"false" readOnly:"true"`
}

// Pattern returns what the rule is about, and which of its fields has that.
func (r Rule) Pattern() (field, pattern string) {
	switch {
	case r.Tool != "":
		field = "tool"
	case r.Path != "":
		field = "path"
	case r.Host != "":
		field = "host"
	default:
		field = "command"
	}
	return field, cmp.Or(r.Tool, r.Path, r.Host, r.Command)
}

// String is the rule in words, such as "allow command go test * in /src/app".
func (r Rule) String() string {
	field, pattern := r.Pattern()
	text := string(r.Effect) + " " + field + " " + pattern
	if r.Cwd != "" {
		text += " in " + r.Cwd
	}
	return text
}
