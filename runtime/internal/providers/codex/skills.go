package codex

import (
	"slices"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// mention matches what Codex may expand: $name, and a link whose text begins with $ or @.
var mention = lazy.Regexp(`\[[$@]|\$[\w:-]+`)

type skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Enabled     bool   `json:"enabled"`
}

// skills is what Codex has in the directory, or else why that is not known.
type skills struct {
	all []skill
	err error
}

type skillsResult struct {
	Data []struct {
		Skills []skill `json:"skills"`
	} `json:"data"`
}

func (c *codec) listSkills(step *provider.Step, onReply func(*provider.Step, skills)) {
	jsonrpc.Call(&c.peer, step, "skills/list", object{"cwds": []string{c.cwd}}, func(step *provider.Step, result skillsResult, err error) {
		known := skills{err: err}
		for _, dir := range result.Data {
			known.all = append(known.all, dir.Skills...)
		}
		onReply(step, known)
	})
}

// invoke returns the input that adds a skill's text to a turn, or nil if there is no such skill.
func (s skills) invoke(name string) []object {
	for _, one := range s.all {
		if one.Name == name && one.Enabled {
			return []object{{"type": "skill", "name": name, "path": one.Path}}
		}
	}
	return nil
}

// literal parts a text within each mention. Codex looks for them in one part at a time, and the model gets every character.
func (s skills) literal(text string) []object {
	var parts []string
	start := 0
	for _, span := range mention().FindAllStringIndex(text, -1) {
		cut := span[1]
		if text[span[0]] == '$' {
			cut = span[0] + 1
			name := text[cut:span[1]]
			if s.err == nil && !slices.ContainsFunc(s.all, func(one skill) bool { return one.Name == name }) {
				continue
			}
		}
		parts = append(parts, text[start:cut])
		start = cut
	}
	return input(append(parts, text[start:])...)
}
