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
func (c *Checkout) unresolved(tree string) ([]string, error) {
	unmerged, err := c.Run("diff-files", "-z", "--name-only", "--diff-filter=U")
	if err != nil {
		return nil, err
	}
	handed, err := c.Run("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", "-G", ownMarker, c.base(), tree, "--")
	if err != nil {
		return nil, err
	}
	agents, agentsErr := c.filesWith(tree, anyMarker, git.Fields(unmerged))
	own, ownErr := c.filesWith(tree, ownMarker, git.Fields(handed))
	return slices.Compact(slices.Sorted(slices.Values(append(agents, own...)))), errors.Join(agentsErr, ownErr)
}

func (c *Checkout) filesWith(tree, pattern string, among []string) (paths []string, _ error) {
	if len(among) == 0 {
		return nil, nil
	}
	listing, err := c.Run(append([]string{"--literal-pathspecs", "grep", "--no-color", "-z", "-l", "-E", pattern, tree, "--"}, among...)...)
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	for _, found := range git.Fields(listing) {
		paths = append(paths, strings.TrimPrefix(found, tree+":"))
	}
	return paths, err
}
