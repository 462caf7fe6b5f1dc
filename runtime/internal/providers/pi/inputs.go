package pi

import (
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// contextFiles are the names under which Pi looks for instructions, in its own directory and in every one above the project.
var contextFiles = []string{"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"}

// inputs leaves out auth.json, which Pi writes as it starts and whenever it renews a token.
func inputs(at profile.Place) []string {
	p := place{at}
	paths := []string{p.agent("models.json"), p.agent("trust.json")}
	for _, dir := range append(p.Upwards(), p.agent()) {
		for _, name := range contextFiles {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, name := range []string{"settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md"} {
		paths = append(paths, p.agent(name), p.project(name))
	}
	var dirs []string
	for _, name := range []string{"extensions", "prompts", "skills"} {
		dirs = append(dirs, p.agent(name), p.project(name))
	}
	dirs = append(dirs, p.Home(".agents", "skills"))
	dirs = append(dirs, p.sharedSkills()...)

	s := newSearch(func(path, _ string) bool {
		return filepath.Base(path) == "node_modules" || filepath.Base(path) == ".git"
	})
	for _, dir := range dirs {
		paths = append(paths, dir) // which changes when one is added
		for _, file := range s.files(dir) {
			if isCode(file) || filepath.Ext(file) == ".md" { // and not what an extension keeps beside its code
				paths = append(paths, file)
			}
		}
	}
	return paths
}
