package runtime

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Project says how to make the worktrees of one ready to work in.
type Project struct {
	// Path is the top of a repository, or a directory in it.
	Path string
	// Setup is a line for the shell. It runs at that place in each new worktree, as the thread's agent would, and before it.
	Setup string
}

func checkProjects(projects []Project) error {
	for i, p := range projects {
		switch {
		case !filepath.IsAbs(p.Path):
			return fmt.Errorf("project %d has the path %q: give a full one, or one that begins with ~/", i+1, p.Path)
		case strings.TrimSpace(p.Setup) == "":
			return fmt.Errorf("the project %s has no setup: give a command, such as \"npm ci\"", p.Path)
		}
	}
	return nil
}
