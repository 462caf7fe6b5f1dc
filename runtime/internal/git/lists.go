package git

import (
	"strings"
)

// Entries returns all that a tree has, by path.
func (r *Repository) Entries(tree string) (map[string]Entry, error) {
	listing, err := r.Run("--no-replace-objects", "ls-tree", "-r", "-z", "--full-tree", tree)
	entries := map[string]Entry{}
	for _, line := range Fields(listing) {
		about, path, _ := strings.Cut(line, "\t")
		words := strings.Fields(about) // the mode, the type and the id
		entries[path] = Entry{Mode: words[0], ID: words[2]}
	}
	return entries, err
}

// Staged returns the entries of the index that differ from HEAD's. One that is removed is zero.
func (r *Repository) Staged() (map[string]Entry, error) {
	listing, err := r.Run("diff-index", "--cached", "-z", "--no-renames", "HEAD", "--")
	staged := map[string]Entry{}
	for fields := Fields(listing); len(fields) >= 2; fields = fields[2:] {
		_, staged[fields[1]], _ = parseRaw(fields[0])
	}
	return staged, err
}

// Ignored returns those of some paths that git would ignore, if they were not in the index. The options are git's own.
func (r *Repository) Ignored(paths []string, options ...string) (map[string]bool, error) {
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00") // or a name with a colon would be taken for a pattern
	}
	listing, err := r.RunWithInput(input.String(), append(options, "check-ignore", "--no-index", "-z", "--stdin")...)
	if ExitedWith(err, 1) {
		return nil, nil
	}
	ignored := map[string]bool{}
	for _, path := range Fields(listing) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, err
}

// MaxWorktrees is how many of a repository's are looked at.
const MaxWorktrees = 10_000

// Worktree is one of a repository's checkouts.
type Worktree struct{ Path, Branch string }

// Worktrees lists them, the main one first.
func (r *Repository) Worktrees() (all []Worktree, _ error) {
	defer r.LockWorktrees()()
	listing, err := r.Run("worktree", "list", "--porcelain", "-z")
	for _, line := range Fields(listing) {
		if path, begins := strings.CutPrefix(line, "worktree "); begins {
			all = append(all, Worktree{Path: path})
		} else if branch, isBranch := strings.CutPrefix(line, "branch refs/heads/"); isBranch {
			all[len(all)-1].Branch = branch
		}
	}
	return all, err
}
