package review

import (
	"errors"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

const (
	anyMarker = "^<{7} "
	// ownMarker is one of a Resolution's, which is labelled with a commit's id.
	ownMarker = "^(<{7}|>{7}) [0-9a-f]{40}"
)

// unresolved lists the files that still have the markers of a conflict, committed or not. A project's own look-alikes do not count.
func (m *Merge) unresolved() ([]string, error) {
	c := m.own
	unmerged, err := c.Run("diff-files", "-z", "--name-only", "--diff-filter=U")
	if err != nil {
		return nil, err
	}
	handed, err := c.Run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "-G", ownMarker, c.base(), m.now.Tree, "--")
	if err != nil {
		return nil, err
	}
	agents, agentsErr := m.filesWith(anyMarker, git.Fields(unmerged))
	own, ownErr := m.filesWith(ownMarker, git.Fields(handed))
	return slices.Compact(slices.Sorted(slices.Values(append(agents, own...)))), errors.Join(agentsErr, ownErr)
}

func (m *Merge) filesWith(pattern string, among []string) (paths []string, _ error) {
	if len(among) == 0 {
		return nil, nil
	}
	listing, err := m.own.Run(append([]string{"--literal-pathspecs", "grep", "--no-color", "-z", "-l", "-E", pattern, m.now.Tree, "--"}, among...)...)
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	for _, found := range git.Fields(listing) {
		paths = append(paths, strings.TrimPrefix(found, m.now.Tree+":"))
	}
	return paths, err
}
